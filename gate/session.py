"""What the gate remembers of one session. It is bounded, so late calls cost no more than early ones."""

from __future__ import annotations

from binascii import crc32

from gate.made import note_files, note_traces
from gate.trail import extended
from observe.lean import dumps
from observe.outcome import FAILED
from observe.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.call import Call
    from observe.event import Event, Json

MAX_REMEMBERED = 256


def _remember(table: Json, key: str, value: object) -> None:
    table[key] = value
    if len(table) > MAX_REMEMBERED:
        del table[next(iter(table))]


def essence(call: Call) -> list[object]:
    """The same for a repeated call, however the agent describes it this time."""
    return [call.tool, call.command.strip() or sorted((k, str(v)) for k, v in call.input.items() if k != "description")]


def attempt(call: Call, agent: str) -> str:
    return f"{agent}:{crc32(dumps(essence(call))):x}"


class Session:
    def __init__(self, stored: Json | None = None, lasting: bool = True) -> None:
        stored = stored or {}
        self.lasting = lasting  # False when it cannot be saved, and so cannot recognise a repeat.
        self.start: str = stored.get("start", "")
        self.logged: dict[str, bool] = stored.get("logged", {})  # Call id: whether its outcome is logged too.
        self.running: dict[str, Json] = stored.get("running", {})  # Call id: what its outcome will need.
        self.stopped: dict[str, list[str]] = stored.get("stopped", {})  # Attempt: the rules that stopped it once.
        self.stood_down: list[str] = stored.get("stood_down", [])
        self.earlier: list[str] = stored.get("earlier", [])
        self.since_edit: list[str] = stored.get("since_edit", [])
        self.made: list[str] = stored.get("made", [])  # The files and folders that it created.
        self.seen: list[int] = stored.get("seen", [])  # Marks of the files that it read or wrote.
        self.traces: Json = stored.get("traces", {})  # Of the files that it wrote, and the programs that it ran.
        self.edits: Json = stored.get("edits", {})  # Path: its checksums before and after the session's changes.
        self.parked: list[str] = stored.get("parked", [])  # Unsaved work that it moved to scratch space.
        self.added: Json = stored.get("added", {})  # The folders that its transcript has announced so far.
        self.scheduled: list[int] = stored.get("scheduled", [])  # Marks of the prompts that the agent scheduled.
        self.discipline: Json = stored.get("discipline", {})
        self.client: Json = stored.get("client", {})  # What a server cannot learn from a request.
        self.adapter: Json = stored.get("adapter", {})  # What the adapter of its client remembers.
        self.was_blocked: bool = stored.get("was_blocked", False)  # Until then, no code can concern it.
        self.met_secret: bool = stored.get("met_secret", False)  # Until then, no call is searched twice.
        self.lift_to_tell: bool = stored.get("lift_to_tell", False)
        self.told_switches: str = stored.get("told_switches", "")
        self.told_problem: str = stored.get("told_problem", "")

    def stored(self) -> Json:
        stored = vars(self).copy()
        del stored["lasting"]
        return stored

    def made_above(self, path: str) -> str:
        """The path or a folder above it, if the session created that. Somebody else may have written there since."""
        return next((made for made in self.made if is_within(path, made)), "")

    def note_logged(self, event: Event) -> None:
        if event["type"] in ("call", "outcome") and "kind" not in event:
            _remember(self.logged, event["id"], event["type"] == "outcome")

    def stopped_before(self, call: Call, agent: str) -> list[str]:
        return self.stopped.get(attempt(call, agent), []) if self.stopped else []

    def note_stop(self, call: Call, agent: str, rule_ids: list[str]) -> None:
        _remember(self.stopped, attempt(call, agent), [*self.stopped_before(call, agent), *rule_ids])

    def note_start(self, call_id: str, heads: list[str], tested: list[str], files: Json) -> None:
        """`tested` are the stop-once rules that the call's outcome will put to the test."""
        _remember(self.running, call_id, {"heads": heads, "tested": tested, "files": files})

    def note_outcome(self, outcome: Event, call: Call, agent: str) -> None:
        started = self.running.pop(outcome["id"], {})
        if outcome["status"] == "worked":
            self.earlier, self.since_edit = extended(self.earlier, self.since_edit, started.get("heads", []))
            self.stood_down += [rule_id for rule_id in started.get("tested", ()) if rule_id not in self.stood_down]
        elif outcome["status"] in FAILED and self.stopped:
            from observe.symptoms import OUTAGE, WORK

            if outcome.get("symptom") not in (WORK, OUTAGE):
                self.stopped.pop(attempt(call, agent), None)  # The rule was right: it may stop this call again.
        if outcome["status"] in ("worked", *FAILED):
            note_files(started.get("files", {}), self, worked=outcome["status"] == "worked")
        if outcome["status"] in ("worked", "unknown", "cancelled", *FAILED):
            note_traces(started.get("files", {}), self, outcome)
