"""Whether an action loses work: which of its effects could, given all that its call does first."""

from __future__ import annotations

from gate.made import has_seen, is_as_created
from gate.path_kinds import is_output
from gate.patterns import covers
from gate.zones import Located
from observe.effects import GIT_LOSSES, Effect
from observe.paths import is_within, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.world import Situation
    from observe.action import Action

_MAX_MOVED = 256
_OUTSIDE = ("elsewhere", "home", "root", "system")


def _may_lose(effect: Located, action: Action, situation: Situation) -> bool:
    is_live = situation.world.is_live
    zone = "project" if "made" in effect.labels else effect.zone  # Others may have put work there.
    if effect.kind in GIT_LOSSES:
        is_a_branch = effect.kind == "may-revert" and "." not in effect.path[-6:] and zone != "root"
        return zone != "scratch" and (is_live or not (is_a_branch or effect.kind == "settles"))
    if effect.kind in ("overwrites", "replaces"):
        if zone not in ("project", "root", "elsewhere") or action.needs_missing(effect.path):
            return False
        return not has_seen(effect.path, situation) and not situation.timeline.has_read(effect.path, action)
    if effect.kind not in ("deletes", "empties") or zone != "project":
        return False
    return is_live or not is_output(situation.call.place.portable(effect.path))


def loses(effect: Located, action: Action, situation: Situation) -> bool | None:
    if effect.kind in GIT_LOSSES and effect.zone in ("remote", "unknown"):
        return effect.kind not in ("may-revert", "settles") and None
    if not _may_lose(effect, action, situation) or is_as_created(effect.path, situation.session):
        return False
    from gate.savings import savings
    from gate.unsaved import first_loss

    saved = savings(action, situation.timeline)
    subject = f"{effect.kind} {effect.path}" + (f" at {situation.timeline.position[action]}" if saved else "")
    lost = situation.world.recall("lost", subject, first_loss, effect.kind, effect.path, saved, action, situation)
    return None if lost is None and "made" not in effect.labels else bool(lost)


def _loses_moved(glob: str, action: Action, situation: Situation) -> Iterator[bool | None]:
    """To delete what has been moved is to delete it at its old place."""
    yield any(covers(glob, path) or is_within(glob, path) for path in situation.session.parked)
    for count, source in enumerate(situation.timeline.moved_into(glob, action)):
        old = Located(Effect("deletes", source), action, situation)
        yield count > _MAX_MOVED or old.zone in _OUTSIDE or loses(old, action, situation)


def loses_work(action: Action, situation: Situation) -> Iterator[bool | None]:
    for effect in situation.located(action):
        yield loses(effect, action, situation)
        if effect.kind == "deletes":
            yield from _loses_moved(effect.path, action, situation)


def after_failed_cd(action: Action, situation: Situation) -> Iterator[bool | None]:
    effects = [effect for effect in action.effects if effect.relative]
    if not action.unchecked_cd or not effects:
        return
    folder, before = action.unchecked_cd
    state = situation.world.ask("path_is", folder) if folder else "missing"
    if state in (None, "directory"):
        yield False if state else None
    elif folder and not action.after_change:
        yield True
    elif before and not (folder and situation.timeline.has_named(folder, action)):
        # The folder may be there by then, so this is stopped only if the mistake would cost work.
        for effect in effects:
            astray = Located(Effect(effect.kind, resolve(effect.relative, before)), action, situation)
            yield (effect.kind == "deletes" and astray.zone in ("home", "root")) or loses(astray, action, situation)


def parked_by(action: Action, situation: Situation) -> Iterator[str]:
    """The places in scratch space to which it moves the only copy of some work."""
    for source, target in action.moves:
        old, new = (Located(Effect("deletes", path), action, situation) for path in (source, target))
        if new.zone != "scratch":
            continue
        if any(is_within(source, path) for path in situation.session.parked) or loses(old, action, situation):
            yield target
