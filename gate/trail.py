"""What a session has run so far, for rules about sequence. The gate and the learner both keep it this way."""

from __future__ import annotations

from observe.programs import EDIT_TOOLS, MAKES_A_CONTAINER, NAMES_A_CONTAINER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.action import Action
    from observe.call import Call

MAX_HEADS = 200


def trail_of(action: Action) -> list[str]:
    heads = action.heads
    if action.program != "docker" or not any(head in MAKES_A_CONTAINER for head in heads):
        return heads
    return [*heads, *(f"{NAMES_A_CONTAINER} {name}" for name in action.values("--name"))]


def heads_of(call: Call) -> list[str]:
    """Mere reading leaves no trail."""
    return list(dict.fromkeys(head for action in call.actions if not action.only_reads for head in trail_of(action)))[
        :MAX_HEADS
    ]


def extended(earlier: list[str], since_edit: list[str], heads: list[str]) -> tuple[list[str], list[str]]:
    """The two trails after a call that worked."""
    is_edit = any(head in EDIT_TOOLS for head in heads)
    return _with(earlier, heads), [] if is_edit else _with(since_edit, heads)


def _with(trail: list[str], heads: list[str]) -> list[str]:
    return [*(head for head in trail if head not in heads), *heads][-MAX_HEADS:]
