"""When a session's programs ran, and what shows which files they may have written. gate.authors reads it."""

from __future__ import annotations

import os
from time import time

from gate.made import MAX_DOUBTS, MAX_KEPT, MAX_NEW_PATHS, mark_of, stamp_of
from observe.lean import dumps
from observe.paths import is_within, last_part, resolve
from observe.programs import INTERPRETERS, ROLES, SHELLS, WRITE_ONLY_WHAT_THEY_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.action import Action
    from observe.call import Call
    from observe.event import Event, Json

HOOK_SECONDS = 2  # From a program's end until the hook hears of it, at most.
_IN_PLACE = ("-i", "--in-place", "--inplace")
_FIXING = ("--fix", "--in-place", "--inplace", "--write")
_LINTING = frozenset(("biome", "eslint", "lint", "ruff"))  # Often set up to mend what they find.
_LEAVES_A_FILE = ("creates", "modifies", "overwrites", "empties", "replaces")
_AS_BLANKS = str.maketrans("._-:/", "     ")


def _script(action: Action) -> str:
    is_run = (action.program in INTERPRETERS or action.program in SHELLS) and action.operands
    text = (action.operands if is_run else action.words)[0].text
    return resolve(text, action.cwd) if ("/" in text or (is_run and "." in text)) and len(text) < 200 else ""


def _roles(action: Action) -> set[str]:
    """What a program's name and subcommands say of the files that it may write."""
    if action.has(*_IN_PLACE) and any(effect.kind == "modifies" for effect in action.effects):
        return {"rewrites"}
    if action.program in WRITE_ONLY_WHAT_THEY_NAME:
        return set()
    module = action.values("-m")[:1] if action.program in INTERPRETERS else []
    words = " ".join([action.heads[-1], last_part(_script(action)), *module])[:500].translate(_AS_BLANKS).split()
    roles = {ROLES[word] for word in words if word in ROLES} | ({"rewrites"} if action.has(*_FIXING) else set())
    roles |= set() if _LINTING.isdisjoint(words) else {"mends"}
    return roles - {"generates"} if "waits" in roles else roles or {"unknown"}  # As in `cargo test create_user`.


def _names(action: Action) -> list[str]:
    """The last parts of its arguments, and of the strings in its inline code, but for the files that it reads."""
    texts = action.texts[:MAX_NEW_PATHS]
    if action.program in INTERPRETERS:
        texts += " ".join([*texts, action.stdin])[:4000].replace('"', "'").split("'")[1::2]
    names = []
    for at, text in enumerate(texts[1:]):
        path = text.rpartition("=")[2].rstrip("/")[-200:]
        is_output = texts[at] in ("-o", "--out", "--output") or text.startswith("--out")
        if path and (is_output or "." not in path or not stamp_of(resolve(path, action.cwd))[0]):
            names.append(last_part(path).lower())
    return names


def _runs_here(action: Action) -> bool:
    """A container on this machine mostly has the project mounted."""
    return not action.remote or ("ssh" not in action.via and not {"docker", "docker-compose"}.isdisjoint(action.via))


def expected_run(call: Call) -> Json:
    """What shows which files a call's programs may have written. Empty if they write none but those that it names."""
    actions = [one for one in call.actions[:MAX_KEPT] if one.program and not one.only_reads]
    wrappers = {name for action in call.actions for name in action.via}
    roles = {one: _roles(one) for one in actions if _runs_here(one) and one.program not in wrappers}
    free = [action for action in roles if roles[action]]
    lasting = [action for action in actions if action.program not in WRITE_ONLY_WHAT_THEY_NAME]
    fillers = [one for one in actions if one.program not in ("mkdir", "touch") and not one.has(*_IN_PLACE)]
    filled = [effect.path for one in fillers for effect in one.effects if effect.kind in _LEAVES_A_FILE]
    targets = [path for path in filled if not is_within(call.place.root, path) and not path.startswith("/dev/")]
    if free:  # A folder that `cp a docs` copies into is not the call's for all the time that those run.
        targets = [path for path in targets[:MAX_NEW_PATHS] if not os.path.isdir(path)]
    is_tool = call.tool.startswith("mcp__")
    if not (free or targets or is_tool):
        return {}
    streams = [resolve(file.text, one.cwd) for one in lasting for _, file in one.redirects]
    names = [name for action in free for name in _names(action)]
    return {
        "start": round(time(), 3),
        "is_left": any(action.in_background for action in actions),
        "streams": [path for path in streams if path in targets][:MAX_NEW_PATHS],  # They grow for as long as it runs.
        "roles": ["waits"] if is_tool else sorted({role for action in free for role in roles[action]}),
        "folders": list({call.place.root if action.remote else action.cwd for action in free})[:MAX_DOUBTS],
        "targets": list(dict.fromkeys(targets))[:MAX_NEW_PATHS],
        "scripts": list({script for action in free if (script := _script(action))})[:MAX_DOUBTS],
        "names": [mark_of(name) for name in list(dict.fromkeys(names))[:MAX_NEW_PATHS]],
    }


def _thinned(runs: list[str]) -> list[str]:
    """Old test runs go first: they are many, and account for little."""
    while len(runs) > MAX_KEPT:
        idle = (at for at, run in enumerate(runs[: MAX_KEPT // 2]) if '"waits"' in run and '"targets":[]' in run)
        del runs[next(idle, 0)]
    return runs


def note_run(run: Json, outcome: Event, traces: Json) -> None:
    now = time()
    # The call may have waited long for a person's approval, which its duration leaves out.
    run["start"] = max(run["start"], round(now - outcome.get("duration_ms", now * 1000) / 1000 - HOOK_SECONDS, 3))
    is_left, streams = run.pop("is_left") or outcome["status"] == "unknown", run.pop("streams", [])
    runs = [run | {"end": round(now, 3)}, *[run | {"end": None, "targets": streams}] * is_left]
    # As text, which costs the calls that never look at it next to nothing.
    traces["runs"] = _thinned([*traces.get("runs", ()), *(dumps(one).decode() for one in runs)])
