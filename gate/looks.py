"""Facts that take a look at the world. Each gives its values for one action, with None where the world is unknown."""

from __future__ import annotations

from gate.patterns import fixed_part, is_like
from observe.paths import is_within, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from gate.world import Situation
    from observe.action import Action

_PUTS_CONTENT = ("overwrites", "modifies", "empties", "replaces")


def _loses_work(action: Action, situation: Situation) -> Iterable[bool | None]:
    from gate.losses import loses_work

    return loses_work(action, situation)


def _after_failed_cd(action: Action, situation: Situation) -> Iterable[bool | None]:
    if not action.unchecked_cd:
        return []
    from gate.losses import after_failed_cd

    return after_failed_cd(action, situation)


def _changes_existing(action: Action, situation: Situation) -> Iterator[str | None]:
    for effect in situation.located(action):
        if action.needs_missing(effect.path):
            continue
        if effect.kind in (*_PUTS_CONTENT, "deletes", "moves"):
            state = situation.world.ask("path_is", fixed_part(effect.path))
            yield from [None] if state is None else effect.labels if state != "missing" else []


def _switched_to(action: Action, situation: Situation) -> str:
    """The branch that the call has checked out by then, if it has changed it."""
    from observe.git import SWITCHES, branch_switched_to

    current = previous = ""
    for one in situation.timeline.recent(action, *SWITCHES):
        name = branch_switched_to(one) if one.cwd == action.cwd else ""
        is_plain = one.texts[-2:] == ["checkout", name] and "\0" not in name and not _is_protected(name, situation)
        if name and not (is_plain and situation.world.ask("path_is", resolve(name, one.cwd)) in ("file", "directory")):
            current, previous = previous if name == "-" else name, current
    return current


def _current_target(action: Action, situation: Situation) -> str | None:
    if switched := _switched_to(action, situation):
        return switched
    place = situation.call.place
    if action.remote or not action.cwd:
        return None
    target = situation.world.recall("push_target", action.cwd, situation.world.git.push_target, action.cwd)
    known = place.branch if is_within(action.cwd, place.root) and place.branch else None
    return str(target) if target is not None else known


def _is_protected(branch: str, situation: Situation) -> bool:
    return any(is_like(branch, name) or is_like(name, branch) for name in situation.settings["protected_branches"])


def _protected_branch(action: Action, situation: Situation) -> Iterator[bool | None]:
    from observe.git import CURRENT_BRANCH, push_targets

    for named in push_targets(action) if action.program else [str(action.parameters.get("branch", ""))]:
        target = _current_target(action, situation) if named == CURRENT_BRANCH else named
        if target is not None and "\0" not in target:
            yield _is_protected(target, situation)


def _loses_commits(action: Action, situation: Situation) -> Iterator[bool | None]:
    from observe.outputs import MERGED

    is_kept_elsewhere = situation.world.git.is_kept_elsewhere
    for word in (word for word in action.operands[1:] if word.text != MERGED):
        if _is_protected(word.text, situation):
            yield True
        kept = situation.world.recall("kept", f"{action.cwd} {word.text}", is_kept_elsewhere, action.cwd, word.text)
        yield None if kept is None else not kept


def _drops_commits(action: Action, situation: Situation) -> Iterable[bool | None]:
    from gate.branches import drops_commits

    return drops_commits(action, situation)


def _tracks_secret(action: Action, situation: Situation) -> Iterator[bool | None]:
    written = [one for one in situation.located(action) if one.kind in _PUTS_CONTENT and one.path[:1] != "?"]
    if not written or action.remote:
        return
    from observe.live_secrets import holds_live_secret

    if holds_live_secret(action.written_text):
        for effect in written:
            tracked = situation.world.recall("would_track", effect.path, situation.world.git.would_track, effect.path)
            yield None if tracked is None else bool(tracked)


def _removes_hooks(action: Action, situation: Situation) -> Iterator[bool | None]:
    from gate.client_settings import would_lose_hooks

    for effect in situation.located(action):
        if effect.kind != "reads" and "client-settings" in effect.labels:
            lost = situation.world.recall("loses_hooks", effect.path, would_lose_hooks, effect.path, action)
            yield None if lost is None else bool(lost)


LOOKS: dict[str, Callable[[Action, Situation], Iterable[object]]] = {
    "loses_work": _loses_work,
    "loses_commits": _loses_commits,
    "drops_commits": _drops_commits,
    "changes_existing": _changes_existing,
    "after_failed_cd": _after_failed_cd,
    "protected_branch": _protected_branch,
    "tracks_secret": _tracks_secret,
    "removes_hooks": _removes_hooks,
}
