"""What the client's own settings files say: where our hooks are, and which folders the user has added."""

from __future__ import annotations

import os

from observe.claude import object_in
from observe.lean import loads_object
from observe.paths import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.action import Action
    from observe.event import Json

_OUR_HOOK = "gate.hook"
_OUR_MARKS = (_OUR_HOOK, "scartissue.server", "X-Scar-")  # The last two are in the hooks of `scar serve`.
_CODEX_FEATURES = ("hooks", "codex_hooks")


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def _our_hooks(text: str) -> list[object]:
    hooks = loads_object(text).get("hooks")
    events = hooks.items() if isinstance(hooks, dict) else ()
    return [
        (event, group)
        for event, groups in events
        if isinstance(groups, list)
        for group in groups
        if any(mark in str(group) for mark in _OUR_MARKS)
    ]


def _after(text: str, action: Action) -> str:
    """The file once a file tool has changed it. What a command leaves of it cannot be told."""
    parameters = action.parameters
    edits = (
        parameters.get("hunks", parameters.get("edits", [parameters])) if action.tool in ("Edit", "MultiEdit") else None
    )
    if not isinstance(edits, list):
        return str(parameters.get("content", ""))
    for edit in edits:
        if isinstance(edit, dict):
            old, new = str(edit.get("old_string", "")), str(edit.get("new_string", ""))
            if old not in text:  # Codex and Gemini would find something like it.
                return ""
            text = text.replace(old, new, -1 if edit.get("replace_all") else 1)
    return text


def without_comments(text: str) -> str:
    """Gemini takes comments in its JSON. Each line keeps its number."""
    import re

    token = r'"(?:[^"\\\n]|\\.)*+"?|(//[^\n]*+|/\*.*?(?:\*/|\Z))'
    return re.sub(token, lambda found: "\n" * found[0].count("\n") if found[1] else found[0], text, flags=re.DOTALL)


def gemini_switches(settings: Json) -> list[str]:
    """Its settings that switch our hooks off."""
    config = object_in(settings, "hooksConfig")
    is_named = _OUR_HOOK in str(config.get("disabled"))
    return [name for name, is_off in (("enabled", config.get("enabled") is False), ("disabled", is_named)) if is_off]


def codex_switches(config: Json) -> list[str]:
    """Its settings that switch our hooks off."""
    tables = [config, *(one for one in object_in(config, "profiles").values() if isinstance(one, dict))]
    off = [name for name in _CODEX_FEATURES for table in tables if object_in(table, "features").get(name) is False]
    return [*(f"features.{name}" for name in off), *filter(config.get, ["allow_managed_hooks_only"])]


def _codex_state(text: str) -> list[object]:
    """Whether hooks are on at all, and which of them the user has trusted or disabled."""
    import tomllib

    try:
        config = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        config = {}
    return [codex_switches(config), object_in(object_in(config, "hooks"), "state")]


def would_lose_hooks(path: str, action: Action) -> bool:
    if os.path.isdir(path):
        path += "/hooks.json" if path.endswith(".codex") else "/settings.json"
    before = _read(path)
    after = _after(before, action)
    if path.endswith(".toml"):
        return _codex_state(before) != _codex_state(after)
    if "gemini" in path.rpartition("/")[0].rpartition("/")[2]:
        before, after = without_comments(before), without_comments(after)
        if gemini_switches(loads_object(after)) not in ([], gemini_switches(loads_object(before))):
            return True
    kept = _our_hooks(after)
    return any(hook not in kept for hook in _our_hooks(before))


def listed_folders(projects: list[str], home: str, config: str) -> list[str]:
    """`additionalDirectories`, of the user and of these projects. The client was started in the first."""
    files = [f"{folder}/.claude/settings{kind}.json" for folder in dict.fromkeys(projects) for kind in ("", ".local")]
    names: list[str] = []
    for path in (f"{config or f'{home}/.claude'}/settings.json", *files):
        listed = object_in(loads_object(_read(path)), "permissions").get("additionalDirectories")
        names += [name for name in listed if isinstance(name, str) and name] if isinstance(listed, list) else []
    return [resolve(home + name[1:] if name[0] == "~" else name, projects[0]) for name in names]
