"""One project's learning. It reads one partition and writes one result, so any number can run side by side."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.compute as pc

from compile.ageing import Standing, aged
from compile.fleet import state
from compile.fleet.intake import Intake, machine_of, read_partition, write_events
from compile.fleet.store import Store, partition_of
from gate.team import FLEET_PREFIX
from learn.candidate import Candidate
from learn.decisions import Decision, load_decisions
from learn.history import History, open_history_of
from learn.learner import candidates_from
from learn.portable import portable
from learn.separate import MIN_PRECISION
from learn.trials import Trial, run_trials
from observe.errors import ScarError
from observe.event import Json
from observe.excerpt import excerpt


def _votes(trials: Iterable[Trial]) -> tuple[int, int]:
    """The machines on which matching calls mostly fail, and those on which they mostly work."""
    balance: defaultdict[str, int] = defaultdict(int)
    for trial in trials:
        if trial.result in ("failed", "worked"):
            balance[machine_of(trial.logged.id)] += 1 if trial.result == "failed" else -1
    failing = sum(count > 0 for count in balance.values())
    return failing, len(balance) - failing


class _Unit:
    def __init__(self, partition: str, decisions: dict[str, Decision], last: Json, quorum: int, now: datetime) -> None:
        self._suffix = f"-{partition[-6:]}"
        self._decisions = decisions
        self._last = last
        self._quorum = quorum
        self._now = now

    def _is_common(self, candidate: Candidate, history: History) -> bool:
        """A machine is one observation, however much it ran."""
        if candidate["evidence"]["sessions"] < self._quorum:  # Most are, and need no trial.
            return False
        trials = run_trials(candidate["rule"], history)
        if candidate["rule"]["response"] == "brief":  # Its condition fits every edit.
            trials = [trial for trial in trials if trial.result == "failed"]
        failing, working = _votes(trials)
        return failing >= self._quorum and failing >= MIN_PRECISION * (failing + working)

    def _candidates(self, history: History, project: str) -> Iterable[Candidate]:
        previous = [
            one | {"id": one["id"].removeprefix(FLEET_PREFIX).removesuffix(self._suffix)}
            for one in self._last.get("candidates", ())
        ]
        for candidate in candidates_from(history, self._decisions, previous):
            name = FLEET_PREFIX + candidate["id"] + self._suffix
            if name not in self._decisions and self._is_common(candidate, history):
                # This project's calls say nothing of the machines that work on others.
                candidate["rule"]["project"] = project
                candidate["id"] = candidate["rule"]["id"] = name
                try:
                    portable(candidate["rule"])
                except ScarError:
                    continue
                yield candidate

    def _standing(self, decision: Decision, standing: Standing, history: History) -> Json:
        last = self._last.get("standings", {}).get(decision["id"], {})
        seen = datetime.fromisoformat(decision["evidence"]["last_seen"])
        failing, working = _votes(one for one in run_trials(decision["rule"], history) if one.logged.time > seen)
        if standing.days_left and (working < self._quorum or working <= failing):
            standing = replace(standing, retired_because="")  # That it works on one machine is an oddity too.
        was_retired = last.get("promoted") == decision["time"] and last["standing"]["retired_because"]
        if was_retired and failing < self._quorum:  # What retired it may have left the window.
            standing = Standing(**last["standing"])
        return {"promoted": decision["time"], "standing": asdict(standing)}

    def _learn(self, intake: Intake, machines: Sequence[str]) -> Json:
        with TemporaryDirectory() as folder:
            events = write_events(intake.events, machines, Path(folder, "events.parquet"))
            with open_history_of([events], self._now) as history:
                promoted = [one for one in self._decisions.values() if one["decision"] == "promote"]
                return {
                    "machines": len(machines),
                    "calls": history.database.execute("SELECT count(*) FROM calls").fetchall()[0][0],
                    "candidates": list(self._candidates(history, intake.project)),
                    "standings": {one["id"]: self._standing(one, its, history) for one, its in aged(promoted, history)},
                }

    def _sound(self, intake: Intake, machines: Sequence[str]) -> list[str]:
        try:
            self._learn(intake, machines)
        except Exception as error:
            if len(machines) > 1:
                half = len(machines) // 2
                return self._sound(intake, machines[:half]) + self._sound(intake, machines[half:])
            intake.skipped.append(f"machine {machines[0]}: {type(error).__name__}: {excerpt(str(error), 200)}")
            return []
        return list(machines)

    def run(self, intake: Intake) -> Json:
        machines = sorted(set(map(machine_of, intake.events["id"].to_pylist())))
        try:
            return self._learn(intake, machines)
        except Exception as error:  # Well-formed events can hold values that no check foresaw. Find whose they are.
            if not machines or (sound := self._sound(intake, machines)) in ([], machines):
                raise ScarError(f"Its events cannot be learned from ({type(error).__name__}: {error}).") from error
        return self._learn(intake, sound)


def result_name(partition: str) -> str:
    return f"results/{partition}"


def learn_partition(home: str, store: Store, partition: str, now: datetime) -> Json:
    """Saves its result and returns it. With the same files and decisions as last time, it reads no events."""
    settings, last = state.fleet_settings(home), state.load(home, result_name(partition))
    oldest = (now - timedelta(days=min(settings["window_days"], 36_500))).date().isoformat()
    files = [file for file in store.event_files(partition) if file.day >= oldest]
    decisions = {
        name: one
        for name, one in load_decisions(home).items()
        if name.startswith(FLEET_PREFIX) and partition_of(one["rule"].get("project", "")) == partition
    }
    inputs = [version("scartissue"), settings, decisions, [asdict(file) for file in files]]
    fingerprint = sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()
    if last.get("fingerprint") == fingerprint:
        return last
    intake = read_partition(store, partition, files)
    result = _Unit(partition, decisions, last, max(1, settings["min_machines"]), now).run(intake)
    is_final = not intake.skipped and not len(intake.events.filter(pc.field("time") > now))
    result |= {"project": intake.project, "skipped": intake.skipped, "fingerprint": fingerprint if is_final else ""}
    state.save(home, result_name(partition), result)
    return result
