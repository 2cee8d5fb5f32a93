"""Questions that only git can answer. They cost a process, so they are asked only of rare calls."""

from __future__ import annotations

import os
from time import monotonic

from observe.paths import is_within, resolve
from observe.repository import find_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# For all the looks of one call. The client gives the hook 10.
GIT_SECONDS = 5
# After this many questions about single paths, one about the whole checkout is cheaper.
_NARROW_QUESTIONS = 3
_MAX_OWN_COMMITS = 100
_STASH = "refs/stash"  # It holds the commits below it only until it is popped.
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")


def existing_folder(path: str) -> str:
    while path and not os.path.isdir(path):
        path = path.rpartition("/")[0]
    return path or "/"


def git_output(folder: str, *arguments: str, seconds: float) -> bytes | None:
    """None when git says no."""
    import subprocess

    # A repository's own monitor is a program, and a look must neither run one nor take a lock.
    # Its value is empty because git before 2.36 would run `false`.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired as error:
        raise TimeoutError("git did not answer in time") from error
    return None if done.returncode else done.stdout


class Git:
    """Serves one call. Each question raises OSError if git is missing or the time is up."""

    def __init__(self) -> None:
        self._deadline = monotonic() + GIT_SECONDS
        self._statuses: dict[tuple[str, str], list[tuple[str, str]]] = {}

    def seconds_left(self) -> float:
        if (left := self._deadline - monotonic()) <= 0:
            raise TimeoutError("git did not answer in time")
        return left

    def _output(self, folder: str, *arguments: str) -> bytes | None:
        return git_output(folder, *arguments, seconds=self.seconds_left())

    def _text(self, folder: str, *arguments: str) -> str:
        return os.fsdecode(self._output(folder, *arguments) or b"")

    def status(self, path: str) -> list[tuple[str, str]] | None:
        """Git's two-letter state of each file at or below a path that differs from the last commit.

        None outside a repository. An ignored folder is listed without its files.
        """
        if not (checkout := find_checkout(existing_folder(path))):
            return None
        root, inside = checkout[0], path[len(checkout[0]) + 1 :]
        if (root, "") in self._statuses or len(self._statuses) >= _NARROW_QUESTIONS:
            inside = ""
        if (root, inside) not in self._statuses:
            listing = self._output(root, *_STATUS, "--", f":(literal){inside or '.'}")
            if listing is None:
                raise OSError("git refuses this repository")
            entries = os.fsdecode(listing).split("\0")
            self._statuses[root, inside] = [(entry[:2], resolve(entry[3:], root)) for entry in entries if entry]
        return [one for one in self._statuses[root, inside] if is_within(one[1], path) or is_within(path, one[1])]

    def is_tracked(self, path: str) -> bool:
        return bool(self._text(existing_folder(path), "ls-files", "--", path))

    def committed(self, path: str) -> bytes | None:
        folder, _, name = path.rpartition("/")
        return self._output(folder, "cat-file", "blob", f"HEAD:./{name}")

    def has_unpushed(self, root: str) -> bool:
        return self._output(root, "rev-list", "-1", "--branches", "--not", "--remotes", "--") != b""

    def would_track(self, path: str) -> bool:
        folder = existing_folder(path.rpartition("/")[0])
        return bool(find_checkout(folder)) and self._output(folder, "check-ignore", "--", path) is None

    def push_target(self, folder: str) -> str:
        """Where a bare `git push` goes, which push.default and the upstream can make another branch."""
        root, _, branch = find_checkout(existing_folder(folder)) or ("", "", "")
        if not branch:
            return ""
        settings = self._text(root, "config", "--get-regexp", r"^(push\.default|remote\..*\.push|branch\..*\.merge)$")
        values = dict(line.partition(" ")[::2] for line in settings.splitlines())
        target = own = f"refs/heads/{branch}"
        if values.get("push.default") in ("upstream", "tracking"):
            target = values.get(f"branch.{branch}.merge", own)
        for name, refspec in values.items():
            source, _, destination = refspec.lstrip("+").partition(":")
            if name.startswith("remote.") and source in ("HEAD", own, branch):
                target = destination or own
        return target.removeprefix("refs/heads/")

    def is_kept_elsewhere(self, folder: str, branch: str) -> bool:
        """Whether a branch's commits outlive it: another ref holds them, or it was pushed and the remote has let go."""
        own, shown = f"refs/heads/{branch}", "--format=%(refname) %(upstream:track)"
        try:
            listing = self._text(existing_folder(folder), "for-each-ref", "--contains", own, shown)
        except (OSError, ValueError):
            return False
        return any(line.strip() not in (own, _STASH) and "[ahead" not in line for line in listing.splitlines())

    def knows(self, folder: str, commit: str) -> bool:
        try:
            return self._output(existing_folder(folder), "rev-list", "-1", "--end-of-options", commit, "--") is not None
        except (OSError, ValueError):
            return False

    def _files(self, folder: str, *arguments: str) -> set[str] | None:
        listing = self._output(folder, *arguments, "--name-only", "--no-renames", "--no-relative", "-z", "--")
        return None if listing is None else set(os.fsdecode(listing).split("\0")) - {""}

    def _is_squashed(self, folder: str, own: str, target: str) -> bool:
        """Whether each file that a branch has changed is the same in the target."""
        differing, changed = (self._files(folder, "diff", f"{target}{dots}{own}") for dots in ("..", "..."))
        return differing is not None and differing.isdisjoint(differing if changed is None else changed)

    def _described(self, folder: str, commits: set[str]) -> tuple[list[int], list[str]]:
        """When they were made, and the files that they change."""
        listing, root = ("log", "--no-walk", "--no-show-signature", *commits), (find_checkout(folder) or [folder])[0]
        times, names = self._text(folder, *listing, "--format=%ct", "--"), self._files(folder, *listing, "--format=")
        if not times or names is None:
            raise OSError("git does not describe these commits")
        return list(map(int, times.split())), [resolve(name, root) for name in names]

    def would_drop(
        self, folder: str, branch: str, target: str, may_appear: bool, are_own: Callable[[list[int], list[str]], bool]
    ) -> bool:
        """Whether setting a branch to another commit leaves changes that nothing else holds, even as a copy.

        A target that git does not know moves nothing, unless it `may_appear` by then.
        """
        folder, own = existing_folder(folder), f"refs/heads/{branch}"
        try:
            others = [f"--exclude={own}", f"--exclude={_STASH}", "--glob=refs/*"]
            alone = self._text(folder, "rev-list", "--no-merges", own, "--not", *others, "--").split()
            if not alone or self.is_kept_elsewhere(folder, branch):
                return False
            if self._text(folder, "log", "-g", "-1", "--format=%gs", own, "--").startswith("fetch"):
                return False
            if target[:1] == "-" or (copies := self._output(folder, "cherry", "--", target, own)) is None:
                return may_appear
            lost = set(alone).intersection(line[2:] for line in os.fsdecode(copies).splitlines() if line[:1] == "+")
            if not lost or self._is_squashed(folder, own, target):
                return False
            is_remote = self._text(folder, "rev-parse", "--symbolic-full-name", target).startswith("refs/remotes/")
            if is_remote and alone[0] in self._text(folder, "rev-list", "-g", target, "--"):  # It was pushed.
                return False
            return len(lost) > _MAX_OWN_COMMITS or not are_own(*self._described(folder, lost))
        except (OSError, ValueError):
            return True
