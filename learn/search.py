"""Tries every guess against the log, and keeps the fewest rules that explain the most failures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gate.rule import Rule
from learn.clusters import Cluster, Failure
from learn.guesses import UNPROVEN, guesses
from learn.history import History
from learn.hypothesis import Hypothesis, identity
from learn.separate import is_precise, latest_trials, relevant, separate
from learn.trials import Trial, run_trials, sessions_of, since_first_failure, with_result
from observe.paths import last_part

# A pattern that has not appeared for this many days of activity is stale.
STALE_DAYS = 30
# The client refuses these before any hook runs, so only a briefing can help.
BRIEFING_SYMPTOMS = ("not-read-first", "stale-read", "text-not-found", "text-not-unique")
# Whether these fail depends on the project's own files, however many projects share the words.
_PROJECT_SYMPTOMS = ("", "rejected", "unknown-script", "missing-path", "missing-directory", "ignored-path")


@dataclass(eq=False)
class Finding:
    hypothesis: Hypothesis
    guess: Hypothesis  # What it was narrowed from.
    trials: list[Trial]

    @cached_property
    def failures(self) -> list[Trial]:
        return with_result(self.trials, "failed")

    @cached_property
    def failure_ids(self) -> set[str]:
        return {trial.logged.id for trial in self.failures}

    @property
    def is_briefing(self) -> bool:
        """The client refused every one before any hook ran. A missing file, though, can still be read whole."""
        is_file = self.guess.symptom == "missing-path" and "." in last_part(self.failures[-1].action.file)
        is_refused = all(trial.logged.refused for trial in self.failures) and not is_file
        return is_refused or self.guess.symptom in BRIEFING_SYMPTOMS


def _is_portable(guess: Hypothesis) -> bool:
    return guess.symptom not in _PROJECT_SYMPTOMS and "dir" not in guess.when and "'./" not in str(guess.when)


def _supported_guesses(clusters: Sequence[Cluster]) -> Iterator[Hypothesis]:
    """Those that enough sessions suggest. Of guesses that explain the same failures, the earlier wins."""
    support: defaultdict[tuple[str, int], list[Failure]] = defaultdict(list)
    ranked: dict[str, tuple[tuple[bool, int], Hypothesis]] = {}
    for number, cluster in enumerate(clusters):
        for failure in cluster.failures:
            for rank, guess in enumerate(guesses(failure)):
                for scoped in [guess, replace(guess, project="")] if _is_portable(guess) else [guess]:
                    # Without a symptom, only the wording says that two failures are the same.
                    support[scoped.key, -1 if cluster.symptom else number].append(failure)
                    ranked.setdefault(scoped.key, ((scoped.about_machine == bool(scoped.project), rank), scoped))
    supported = set()
    for (key, _), failures in support.items():
        guess = ranked[key][1]
        sessions = {failure.logged.session for failure in failures}
        projects = {failure.logged.project for failure in failures}
        if len(sessions) >= guess.min_sessions and (guess.project or guess.about_machine or len(projects) > 1):
            supported.add(key)
    for key in sorted(supported, key=lambda key: (ranked[key][0], key)):
        yield ranked[key][1]


def _was_created(guess: Hypothesis, trials: list[Trial], history: History) -> bool:
    """Whether a tool has used the missing file since; or ever, if one session missed it, as on another branch."""
    failures = with_result(trials, "failed")
    if guess.symptom != "missing-path" or not guess.is_state or not failures:
        return False
    any_tool = replace(guess, when={"parameters": {"over": 0}, "path": guess.when["path"]}, unless=[])
    uses = with_result(run_trials(any_tool.rule, history), "worked")
    return bool(uses) and (len(sessions_of(failures)) == 1 or uses[-1].logged.number > failures[-1].logged.number)


def _borne_out(guess: Hypothesis, history: History) -> Finding | None:
    hypothesis = separate(guess, latest_trials(guess.rule, history), history)
    if hypothesis is None or _was_created(guess, trials := run_trials(guess.rule, history), history):
        return None
    if hypothesis is not guess:  # The search only proposes; the matcher judges.
        trials = run_trials(hypothesis.rule, history, [trial.logged for trial in trials])
    if not is_precise(relevant(guess, trials), guess.min_sessions):
        return None
    finding = Finding(hypothesis, guess, trials)
    return None if finding.is_briefing and len(sessions_of(finding.failures)) < 2 else finding


def _briefing_findings(clusters: Sequence[Cluster]) -> Iterator[Finding]:
    grouped = defaultdict(list)
    for cluster in clusters:
        for failure in cluster.failures if cluster.symptom in BRIEFING_SYMPTOMS else ():
            logged = failure.logged
            grouped[cluster.symptom, logged.project].append(Trial(logged, logged.call.actions[0], "failed"))
    for (symptom, project), trials in grouped.items():
        if len(sessions_of(trials)) >= UNPROVEN:
            guess = Hypothesis({"tool": ["Edit", "MultiEdit", "Write"]}, symptom=symptom, project=project)
            yield Finding(guess, guess, sorted(trials, key=lambda trial: trial.logged.number))


def _is_current(finding: Finding, history: History) -> bool:
    return history.active_days_since(finding.hypothesis.project, finding.failures[-1].logged.time) < STALE_DAYS


def search(clusters: Sequence[Cluster], history: History, promoted: list[Rule], rejected: list[Rule]) -> list[Finding]:
    """Leaves out what a promoted rule already explains, and a rejected lesson in whatever form it returns."""
    explained: set[str] = set()
    refused: set[str] = set()
    for rule in promoted + rejected:
        trials = run_trials(rule, history)
        failure_ids = {trial.logged.id for trial in with_result(trials, "failed")}
        if rule in rejected:
            refused |= failure_ids
        elif is_precise(since_first_failure(trials), 1) or rule["response"] == "brief":
            explained |= failure_ids
    decided = {identity(rule) for rule in promoted + rejected}
    findings = [finding for guess in _supported_guesses(clusters) if (finding := _borne_out(guess, history))]
    chosen = []
    for finding in sorted([*findings, *_briefing_findings(clusters)], key=lambda finding: -len(finding.failures)):
        is_refused = any(trial.logged.id in refused for trial in finding.failures)
        is_new = identity(finding.hypothesis.rule) not in decided and finding.failure_ids - explained
        if is_new and not is_refused and _is_current(finding, history):
            chosen.append(finding)
            explained |= finding.failure_ids
    return chosen
