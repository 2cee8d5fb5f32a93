"""What a call does before each of its actions. One pass over the call answers for all of them."""

from __future__ import annotations

from gate.patterns import covers, fixed_part
from gate.trail import trail_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from observe.action import Action

MAX_RECENT = 16


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


class Timeline:
    def __init__(self, actions: list[Action]) -> None:
        self.position = {action: at for at, action in enumerate(actions)}
        self._by_head: dict[str, list[Action]] = {}
        self._first: dict[tuple[str, str], int] = {}  # Where a path is first read, or made; or a name mentioned.
        self._moves: dict[str, dict[tuple[str, str], int]] = {}  # By each folder above the new place.
        for at, action in enumerate(actions):
            for head in trail_of(action):
                self._by_head.setdefault(head, []).append(action)
            for path in action.creates:
                self._first.setdefault(("made", path), at)
            for word in () if action.only_reads else action.words[1:]:
                for name in word.text[-200:].replace("=", "/").split("/"):
                    self._first.setdefault(("named", name.partition(".")[0] or name), at)
            for effect in action.effects:
                if effect.kind in ("reads", "modifies"):
                    self._first.setdefault(("read", effect.path), at)
            for source, target in action.moves:
                for folder in _upwards(target):
                    self._moves.setdefault(folder, {}).setdefault((source, target), at)

    def _happened(self, what: str, subject: str, before: int) -> bool:
        return self._first.get((what, subject), before) < before

    def has_read(self, path: str, action: Action) -> bool:
        return self._happened("read", path, self.position[action] + 1)

    def has_named(self, folder: str, action: Action) -> bool:
        """Whether a program was given the folder's name, and so may have made it."""
        name = folder.rpartition("/")[2]
        return self._happened("named", name.partition(".")[0] or name, self.position[action])

    def written_above(self, path: str, action: Action) -> list[str]:
        """The path, or the folders above it, that the call writes before the action."""
        return [folder for folder in _upwards(path) if self._happened("made", folder, self.position[action])]

    def moved_into(self, glob: str, action: Action) -> Iterator[str]:
        """The old places of what has been moved there."""
        for (source, target), at in self._moves.get(fixed_part(glob), {}).items():
            if at < self.position[action] and covers(glob, target):
                yield source

    def heads(self, action: Action) -> list[str]:
        return [head for head, ran in self._by_head.items() if self.position[ran[0]] < self.position[action]]

    def recent(self, action: Action, *heads: str) -> list[Action]:
        """The last few earlier actions with each of these heads, in order."""
        from bisect import bisect_left

        found, key = [], self.position.__getitem__
        for ran in (self._by_head.get(head, []) for head in heads):
            end = bisect_left(ran, key(action), key=key)
            found += ran[max(0, end - MAX_RECENT) : end]
        return sorted(found, key=key)
