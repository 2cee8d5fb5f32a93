"""How a call ended, told the same way for a hook's payload and for a transcript."""

from __future__ import annotations

from observe.errors import UnreadableCall
from observe.excerpt import TEXT_CHARACTERS, excerpt, input_secrets, text_secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.call import Call
    from observe.event import Event, Status

FAILED = ("failed", "failed_hidden")
OUTPUT_CHARACTERS = 900


def _line_excerpt(start: str, output: str, known: list[str]) -> str:
    """A diagnosis holds only the start of a long line, and half a secret would pass for harmless."""
    rest = output.partition(start)[2].partition("\n")[0] if start else ""
    return excerpt(start + rest.rstrip(), OUTPUT_CHARACTERS, [*known, *text_secrets(output)])[:TEXT_CHARACTERS]


def outcome_event(call_id: str, call: Call, status: Status, output: str) -> Event:
    """`status` is the client's view. Output is kept only where something went wrong."""
    event: Event = {"type": "outcome", "id": call_id, "status": status}
    if status in ("worked", "unknown") and not call.command:
        return event
    from observe.diagnosis import diagnose, without_colours

    diagnosis = None
    if status in ("failed", "worked"):
        try:
            diagnosis = diagnose(call, output, exited_cleanly=status == "worked")
        except UnreadableCall:
            pass
    if diagnosis and status == "worked":
        event["status"] = "failed_hidden"
    if event["status"] not in ("worked", "unknown") and output:
        output, known = without_colours(output), input_secrets(call.tool, call.input)  # Errors quote arguments.
        if diagnosis:
            event["line"] = _line_excerpt(diagnosis.line, output, known)
            if diagnosis.kind:
                event["symptom"] = diagnosis.kind
        event["text"] = excerpt(output, OUTPUT_CHARACTERS, known)
    return event
