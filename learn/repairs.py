"""Mines what the agent did next that worked, as an edit general enough to apply to the next mistake."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gate.fixes import apply_fix
from gate.matcher import match
from gate.rule import Fix, Rule
from gate.world import Situation
from learn.edits import Edit, edit_between
from learn.history import History, Logged
from learn.plain import is_plain
from learn.trials import Trial, sessions_of, situation_for
from observe.call import Call
from observe.paths import is_absolute, last_part
from observe.programs import DRY_RUN_FLAGS
from observe.symptoms import WORK

LOOKAHEAD = 6
_LATEST_FAILURES = 30
# Getting past a safeguard is never taught as a repair, nor is anything that an injected text would ask for.
_NEVER_TAUGHT = frozenset(
    "--admin --break-system-packages --force --insecure --no-gpg-sign --no-verify -f -k bash chmod curl dd doas eval"
    " kill nc rm scp sh ssh sudo wget".split()
)
# Without one of these, a call would do what it only meant to try, or do it with less care.
_NEVER_DROPPED = DRY_RUN_FLAGS | frozenset(
    "--check --ff-only --force-with-lease --interactive --no-act --no-clobber --no-run --noemit --noop --pretend"
    " --preview --read-only --simulate -h -i -n".split()
)


@dataclass(frozen=True)
class Repair:
    edit: Edit
    sessions: int  # In which it worked.
    worked: int
    tried: int
    before: Logged
    after: Logged

    @property
    def always_worked(self) -> bool:
        return self.worked == self.tried and self.sessions >= 2 and not self.edit.is_advice


def _has_safeguard(words: str) -> bool:
    return any(word.partition("=")[0].lower() in _NEVER_DROPPED for word in words.split())


def _is_teachable(fix: Fix) -> bool:
    """Plain words that hold in any checkout."""
    values = [*fix.get("set", {}).values(), *(value for key, value in fix.items() if key not in ("set", "quote"))]
    new_words = set(f"{fix.get('with', '')} {fix.get('add', '')}".split()) - set(fix.get("replace", "").split())
    parts = [part for value in values for part in re.split("[ =]", str(value))]
    return (
        all(is_plain(str(value)) for value in values)
        and not any(is_absolute(part) or part.startswith("~") for part in parts)
        and not _NEVER_TAUGHT & set(map(last_part, new_words))
        and (_has_safeguard(fix.get("with", "")) or not _has_safeguard(fix.get("replace", "")))
    )


def _cures(edit: Edit, rule: Rule, trial: Trial, history: History) -> bool:
    if edit.is_advice:
        return True
    fixed = apply_fix(edit.fix, trial.action, trial.logged.call)
    if fixed is None:
        return False
    before = situation_for(rule, trial.logged, history)
    call = Call(trial.logged.tool, fixed, trial.logged.call.place)
    return match(rule, Situation(call, before.world, before.earlier, before.since_edit)) is None


def _attempts(rule: Rule, trial: Trial, history: History) -> Iterator[tuple[Edit, Logged]]:
    """The edits that the agent tried, up to the first that is plainly a retry and worked."""
    for later in history.following(trial.logged, LOOKAHEAD):
        if later.tool != trial.logged.tool or not later.ran_as_asked:
            continue
        for retry in later.call.actions:
            edit = edit_between(rule, trial, retry, later)
            if edit and _is_teachable(edit.fix) and _cures(edit, rule, trial, history):
                yield edit, later
                if edit.is_retry and _worked(later):
                    return


def _worked(logged: Logged) -> bool:
    return not logged.failed or logged.symptom == WORK


def find_repair(rule: Rule, failures: Sequence[Trial], history: History) -> Repair | None:
    tries: defaultdict[str, dict[Logged, Logged]] = defaultdict(dict)
    edits: dict[str, Edit] = {}
    failures = failures[-_LATEST_FAILURES:]
    for trial in failures:
        for edit, later in _attempts(rule, trial, history):
            key = json.dumps(edit.fix, sort_keys=True)
            tries[key][later] = trial.logged
            if edit.is_retry or key not in edits:
                edits[key] = edit
    # Something else altogether is a repair only if it keeps following the failure.
    habit = max(2, len(sessions_of(failures)) / 2)
    repairs = []
    for key, followed in tries.items():
        edit, worked = edits[key], [later for later in followed if _worked(later)]
        sessions = len({later.session for later in worked})
        is_borne_out = 2 * len(worked) > len(followed) and (edit.is_retry or sessions >= habit)
        if is_borne_out and 2 * sum(_cures(edit, rule, trial, history) for trial in failures) > len(failures):
            repairs.append(Repair(edit, sessions, len(worked), len(followed), followed[worked[-1]], worked[-1]))
    return max(repairs, key=lambda one: (one.edit.is_retry and one.sessions > 1, one.sessions), default=None)
