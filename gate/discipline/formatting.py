"""Fix rather than block: formats what the agent has written, with the project's own formatter."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time

from gate.discipline.formatters import formatter_for
from gate.discipline.watch import listed, quoted
from gate.made import note_tidied
from observe.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gate.discipline.watch import Watch
    from observe.call import Call

MAX_FILES = 5
MAX_BYTES = 1_000_000
MAX_SECONDS = 8  # The client gives the whole hook ten.


def _run(command: list[str], folder: str, source: bytes, seconds: float, environment: Mapping[str, str]) -> bytes:
    """Empty if it failed. Going through a pipe, a formatter that is cut short cannot leave half a file."""
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    process = subprocess.Popen(
        command,
        cwd=folder,
        stdin=pipe,
        stdout=pipe,
        stderr=nowhere,
        start_new_session=True,
        env={**os.environ, **environment},
    )
    try:
        output = process.communicate(source, timeout=seconds)[0]
    except subprocess.TimeoutExpired:
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        raise
    return b"" if process.returncode else output


def _format(path: str, root: str, seconds: float, environment: Mapping[str, str]) -> str:
    """The formatter's name, if it changed the file."""
    is_own = is_within(os.path.realpath(path), os.path.realpath(root)) and "/node_modules/" not in path
    found = (
        formatter_for(path, root, environment)
        if is_own and os.path.isfile(path) and os.path.getsize(path) < MAX_BYTES
        else None
    )
    if not found:
        return ""
    formatter, folder, program = found
    with open(path, "r+b") as file:
        source = file.read()
        arguments = [path if word == "{}" else word for word in formatter.command[1:]]
        formatted = _run([program, *arguments], folder, source, seconds, environment)
        file.seek(0)
        if formatted in (b"", source) or file.read() != source:  # A later write wins.
            return ""
        file.seek(0)
        file.write(formatted)
        file.truncate()
    return formatter.name


def format_written(watch: Watch, call: Call) -> None:
    if watch.occasion.shelf.dry:
        return
    root = watch.occasion.place.root
    writers = [action for action in call.actions if action.file or action.writes or action.program in ("sed", "tee")]
    written = [path for action in writers for path in action.changed]
    deadline, done = time.monotonic() + min(watch.settings["format_seconds"], MAX_SECONDS), []
    for path in list(dict.fromkeys(written))[:MAX_FILES]:
        name = quoted(path[len(root) + 1 :])
        try:
            if formatter := _format(path, root, deadline - time.monotonic(), watch.occasion.environment):
                done.append(f"{name} with {formatter}")
                note_tidied(path, watch.occasion.session)
        except (OSError, subprocess.TimeoutExpired) as error:
            watch.log("format", f"left {name} as it was: {type(error).__name__}")
            break
    if done:
        watch.say("format", "warn", f"formatted {listed(done, MAX_FILES)}. Read it again before your next edit of it.")
