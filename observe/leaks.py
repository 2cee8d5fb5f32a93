"""Where the text that an action reads or prints ends up."""

from __future__ import annotations

from observe.programs import INTERPRETERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.action import Action

_MAX_FOLLOWED = 64
# They print what they are given, in some form.
_PRINTERS = frozenset(
    "awk base32 base64 bat cat column convertfrom-json cut echo egrep fmt fold gc get-content grep head hexdump iconv"
    " jq less more nl od paste printf rev rg sed select-string sort strings tac tail tr type uniq write-host"
    " write-output xxd yq :".split()
)
_SENDERS = frozenset(
    "curl http https invoke-restmethod invoke-webrequest mail nc ncat netcat sendmail socat telnet wget xh".split()
)
_COPIERS = frozenset("7z bzip2 clip dd gzip pbcopy read sponge ssh tee wl-copy xclip xsel xz zip".split())
_HARMLESS_FILTERS = ([".lineage"], [".serial"], [".terraform_version"])
_PRINTING_CODE = ("print", "console.log", "puts", "json.tool", "stdout")


def _prints(action: Action) -> bool:
    text = " ".join(action.texts[1:])
    if action.program in ("jq", "yq", *INTERPRETERS) and ("keys" in text or text.endswith("length")):
        return False
    if action.program == "jq" and [word.text for word in action.operands] in _HARMLESS_FILTERS:
        return False
    if action.program in INTERPRETERS:
        return any(sign in text for sign in _PRINTING_CODE)
    if action.program in ("grep", "rg") and action.has("-q", "-c", "-l", "--quiet"):
        return False
    return action.program in _PRINTERS or (action.program == "xargs" and not action.operands)


def output_ends(action: Action) -> set[str]:
    """Of: shown (to the agent), stored, sent, sent-as-argument, and used (by a program that does none of these)."""
    ends, pending = set(), [action]
    for one in pending:
        if one.writes:
            ends.add("stored")
        elif not one.consumers:
            ends.add("used" if one.captured else "shown")
        for consumer in () if one.writes else one.consumers:
            if consumer.program in _SENDERS:
                ends.add("sent" if consumer.feeder is one else "sent-as-argument")
            elif not _prints(consumer) and consumer.program != "tee":
                ends.add("stored" if consumer.program in _COPIERS else "used")
            elif len(pending) < _MAX_FOLLOWED:
                pending.append(consumer)
                ends |= {"stored"} if consumer.program == "tee" else set()
    return ends


def read_ends(action: Action) -> set[str]:
    """The same, for the files that it reads."""
    if action.program in _SENDERS:
        return {"sent"}
    if action.program in _PRINTERS:
        return output_ends(action)
    given = sum(operator == "<" for operator, _ in action.redirects)
    is_input = given >= sum(effect.kind in ("reads", "moves") for effect in action.effects)
    if is_input and action.program not in _COPIERS and not _prints(action):
        return {"used"}
    return {"stored" if action.program else "shown"}
