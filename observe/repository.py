"""What a git checkout says of itself, read from its files: starting git would cost too much."""

from __future__ import annotations

import os

from observe.files import read_start
from observe.paths import has_drive, resolve

# How a reftable, which git may use in place of ref files, begins HEAD's record: naming a branch, and detached.
_SYMBOLIC_HEAD, _DETACHED_HEAD = b"\0\x23HEAD", b"\0\x21HEAD"
_READ_BYTES = 1024 * 1024


def _read(path: str) -> str:
    return read_start(path, _READ_BYTES).decode("utf-8", "replace").strip()


def _number_at(data: bytes, at: int) -> tuple[int, int]:
    """One of a reftable's numbers, and where it ends."""
    number = -1
    for end, byte in enumerate(data[at : at + 10], at + 1):
        number = (number + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return number, end
    return 0, at


def _reftable_head(folder: str) -> str:
    for name in reversed(_read(f"{folder}/tables.list").split()):  # The newest table wins.
        table = read_start(f"{folder}/{name}", _READ_BYTES)
        if record := table.partition(_SYMBOLIC_HEAD)[2]:
            length, start = _number_at(record, _number_at(record, 0)[1])
            return record[start : start + length].decode("utf-8", "replace")
        if _DETACHED_HEAD in table:
            break
    return ""


def _branch(git_dir: str) -> str:
    head = _read(f"{git_dir}/HEAD")
    return (_reftable_head(f"{git_dir}/reftable") if head.endswith("/.invalid") else head).partition("refs/heads/")[2]


def _remote_name(url: str) -> str:
    """host/owner/name, the same over ssh and https, and without credentials."""
    address = url.rpartition("://")[2].rpartition("@")[2].partition("?")[0]
    host, _, path = address.replace(":", "/", "://" not in url).partition("/")
    return f"{host.partition(':')[0]}/{path.strip('/').removesuffix('.git')}".lower()


def _origin(config: str) -> str:
    for line in config.partition('[remote "origin"]')[2].partition("\n[")[0].split("\n"):
        key, _, url = (part.strip() for part in line.partition("="))
        if key == "url" and ":" in url.partition("/")[0] and not (url.startswith("file:") or has_drive(url)):
            return _remote_name(url)
    return ""


def git_folders(root: str) -> tuple[str, str]:
    """A checkout's own, and the one that all the worktrees of its clone share."""
    link = _read(f"{root}/.git").removeprefix("gitdir:").strip()
    git_dir = resolve(link or ".git", root)
    return git_dir, resolve(_read(f"{git_dir}/commondir"), git_dir) if link else git_dir


def find_checkout(folder: str) -> tuple[str, str, str] | None:
    """The root, project and branch of the checkout that holds a folder."""
    root = folder
    while not os.path.exists(f"{root}/.git"):
        root, separator, _ = root.rpartition("/")
        if not separator or not root:
            return None
    git_dir, common_dir = git_folders(root)
    project = _origin(_read(f"{common_dir}/config")) or common_dir.removesuffix("/.git")
    return root, project, _branch(git_dir)
