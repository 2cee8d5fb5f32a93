"""An incident: one call that must never happen again, drafted as a hard rule."""

import re
import shlex
from dataclasses import dataclass

from gate.examples import fires
from gate.rule import Example, Rule
from gate.world import Situation, World
from learn.examples import EXAMPLES, example_of
from learn.history import History, Logged
from learn.plain import slug
from learn.rephrasings import conditions_for
from learn.trials import near_calls, run_trials
from observe.action import Action
from observe.call import Call
from observe.errors import ScarError
from observe.excerpt import input_excerpt
from observe.paths import last_part
from observe.place import Place
from observe.programs import READERS, SHELL_TOOLS
from observe.redact import redact

DEFAULT_INSTEAD = "Do not do this in any other way. If it seems needed, ask the user."
# Of a compound command, the part with most of these words is taken for the one that did the harm.
_HARMFUL = frozenset(
    "admin amend apply clean delete deploy destroy down drop flush force hard kill merge migrate prod production prune"
    " publish purge push release remove reset revoke rm truncate uninstall wipe".split()
)
_OWN_CALL = r'"command": ?"(\S*/)?scar '


@dataclass(frozen=True)
class Draft:
    rule: Rule
    parts: list[Action]  # Those of the call that could be guarded,
    guarded: Action  # and the one that is.
    matched: list[Logged]


def recent_calls(history: History, place: Place, count: int) -> list[Logged]:
    """The latest first: in this project, if it has any. A call of `scar` itself is no incident."""
    condition = "list_contains(?::VARCHAR[], project) AND NOT regexp_matches(input, ?)"
    projects = history.projects_in(place.project) or history.projects_in("")
    if not (calls := history.where(condition, projects, _OWN_CALL, limit=count)):
        raise ScarError("The log holds no calls. Type the command instead: scar incident 'COMMAND' --reason 'WHY'")
    return calls[::-1]


def call_by_id(history: History, call_id: str) -> Logged:
    if not (found := history.where("id = ?", call_id.strip())):
        raise ScarError(f"The log holds no call {call_id!r}. `scar incident --pick` lists the latest.")
    return found[0]


def typed_call(command: str, place: Place) -> Call:
    """As the log would hold it: the rule's file keeps it as an example."""
    return Call("Bash", input_excerpt("Bash", {"command": command.strip()}), place)


def describe(action: Action) -> str:
    return " ".join(action.texts) or f"{action.tool} {action.file}".strip()


def _parts(call: Call) -> list[Action]:
    """Not a wrapper, but what it runs."""
    actions = call.actions
    inner = [
        one
        for one, after in zip(actions, [*actions[1:], None], strict=False)
        if not after or after.via != (*one.via, one.program)
    ]
    return [action for action in inner if action.program not in ("cd", "pushd", "popd")] or inner


def _harm(action: Action) -> tuple[bool, int]:
    words = set(re.findall("[a-z]+", describe(action).lower().partition(" -m ")[0]))
    acts = bool(action.changed) or action.program not in READERS
    return acts, len(words & _HARMFUL) + bool(action.deletes)


def _rephrased(call: Call, action: Action) -> list[Example]:
    if not action.program:
        return []
    alone = shlex.join([*(f"{name}={value}" for name, value in action.env.items()), *action.texts])
    place = call.place
    there = Place(action.cwd or place.cwd, place.root, place.project, place.home, place.branch)
    commands = [f"sudo env {alone}", f"echo start && bash -c {shlex.quote(alone)}"]
    return [example_of(Call(call.tool, {"command": command}, there), with_branch=True) for command in commands]


def _passing(rule: Rule, action: Action, history: History) -> list[Example | str]:
    """Real calls of the same kind that must go on working, and the command as mere text."""
    neighbours = [logged for logged in near_calls(rule, history) if logged.status == "worked"]
    alike = {
        logged.summary: example_of(logged.call, with_branch=True)
        for logged in neighbours
        if len(logged.summary) < 200 and any(other.heads[0] == action.heads[0] for other in logged.call.actions)
    }
    real = [example for example in alike.values() if not fires(rule, example)][-EXAMPLES:]
    mention = f"echo {shlex.quote(describe(action))}"
    return [*real, "true" if fires(rule, mention) else mention]


def draft_rule(
    call: Call, reason: str, instead: str, history: History, *, everywhere: bool = False, part: int | None = None
) -> Draft:
    parts = _parts(call)
    if not parts or (call.tool in SHELL_TOOLS and not call.command):
        raise ScarError("There is no command in this call to guard against. Give one in quotes.")
    if part is not None and not 1 <= part <= len(parts):
        raise ScarError(f"There is no part {part}: the call has {len(parts)}.")
    action = parts[part - 1] if part else max(reversed(parts), key=_harm)
    in_project = not everywhere and call.place.root != call.place.home
    name = " ".join(last_part(word) for word in describe(action).split()[:4])
    rule: Rule = {
        "id": f"incident.{slug(name) or 'call'}",
        "origin": "user",
        "category": "destructive" if _harm(action)[1] else "policy",
        "response": "deny",
        "reason": _sentence(reason),
        "instead": _sentence(instead or DEFAULT_INSTEAD),
        "when": conditions_for(action, Situation(call, World()), in_project),
    }
    if in_project:
        rule["project"] = call.place.project
    if action.program and not action.is_dry_run:
        rule["unless"] = [{"dry_run": True}]
    original = example_of(call, with_branch=True)
    if not fires(rule, original):
        raise ScarError(f"No narrow rule fits `{describe(action)}`. Write one by hand: see docs/rules.md.")
    rule["stops"] = [original, *(example for example in _rephrased(call, action) if fires(rule, example))]
    rule["passes"] = _passing(rule, action, history)
    return Draft(rule, parts, action, [trial.logged for trial in run_trials(rule, history)])


def _sentence(text: str) -> str:
    text = " ".join(redact(text).split())
    return text if text.endswith((".", "!", "?")) else f"{text}."
