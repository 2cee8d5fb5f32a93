"""The facts that a rule can test. Each gives all its values for one action."""

from __future__ import annotations

from gate.index_keys import EFFECT_FACTS
from observe.paths import last_part, resolve
from observe.programs import CREATED_BY, INTERPRETERS, MAKES_A_CONTAINER, NAMES_A_CONTAINER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gate.world import Situation
    from observe.action import Action
    from observe.place import Place


_PRODUCTION = frozenset(("prod", "production", "--prod", "--production"))
_TRIALS = ("dev", "preview", "staging")
_TRIAL_ENDINGS = ("-staging", "-preview", "non-prod", "pre-prod")
_PROGRAM_FOLDERS = ("bin/", "hooks/", ".husky/", "scripts/", "/.git/", "/etc/", "/proc/")


def spellings(path: str, place: Place) -> set[str]:
    """A rule may name a path from the project, from the home folder or from the top."""
    in_home = f"{path}/".startswith(f"{place.home}/")
    return {path, place.portable(path), "~" + path[len(place.home) :] if in_home else path}


def _extension(path: str) -> str:
    _, dot, extension = last_part(path).rpartition(".")
    return dot + extension if dot else ""


def _is_folder_like(path: str) -> bool:
    """Files without an extension are mostly capitalised (Makefile, LICENSE) or are programs."""
    return (
        "." not in last_part(path) and last_part(path).islower() and not any(map(path.__contains__, _PROGRAM_FOLDERS))
    )


def _options(action: Action, _: Situation) -> Iterable[str]:
    # An unknown flag's value cannot be told from an operand, so the next word counts as one.
    following = [
        (flag.text, value.text)
        for flag, value in zip(action.words[1:], action.words[2:], strict=False)
        if flag.text in action.flags and not value.text.startswith("-")
    ]
    return [f"{flag}={part}" for flag, value in action.options + following for part in {value, *value.split(",")}]


def _parameters(action: Action, _: Situation) -> Iterable[str]:
    for name, value in action.parameters.items():
        yield name
        if isinstance(value, dict):
            yield from (f"{name}.{key}" for key, item in value.items() if not isinstance(item, dict))
        if isinstance(value, str | int) and len(str(value)) <= 200:
            yield f"{name}={str(value).lower() if isinstance(value, bool) else value}"


def _repeats_dir(action: Action, situation: Situation) -> Iterable[bool]:
    """`cd web` when already in ./web: a path written from the project's root, used below it."""
    inside = situation.call.place.portable(action.cwd)
    return [
        inside[:2] == "./"
        and any(f"{word.text.removeprefix('./')}/".startswith(f"{inside[2:]}/") for word in action.operands)
    ]


def _before(action: Action, situation: Situation) -> list[str]:
    return situation.timeline.heads(action) if action is not situation.call.actions[0] else []


def _is_printed_id(name: str) -> bool:
    """As starting a container prints it. People's containers go by their names."""
    is_hex = len(name) >= 6 and not name.strip("0123456789abcdef")
    return is_hex or f"docker {name.partition(' ')[2]}".startswith(MAKES_A_CONTAINER)


def _removes_own(action: Action, situation: Situation) -> list[bool]:
    """Whether the session created, by name, everything that it removes."""
    head = next((head for head in action.heads if head in CREATED_BY), "")
    names = [word.text for word in action.operands[head.count(" ") :]] if head else []
    earlier = {*situation.earlier, *_before(action, situation)} if names else set()
    if CREATED_BY.get(head) == NAMES_A_CONTAINER and not earlier.isdisjoint(MAKES_A_CONTAINER):
        earlier |= {f"{NAMES_A_CONTAINER} {name}" for name in names if _is_printed_id(name)}
    return [bool(names) and all(f"{CREATED_BY[head]} {name}" in earlier for name in names)]


def _is_shown(action: Action, _: Situation) -> list[bool]:
    from observe.leaks import output_ends

    return ["shown" in output_ends(action)]


def _read_goes(action: Action, _: Situation) -> Iterable[str]:
    from observe.leaks import read_ends

    return read_ends(action)


def _touched(*kinds: str) -> Callable[[Action, Situation], list[str]]:
    """The labels and spellings of the paths on which an action has one of these effects."""

    def fact(action: Action, situation: Situation) -> list[str]:
        if not any(effect.kind in kinds for effect in action.effects):
            return []
        place, found = situation.call.place, [one for one in situation.located(action) if one.kind in kinds]
        return [value for one in found for value in (*one.labels, *spellings(one.path, place))]

    return fact


def _zone(action: Action, situation: Situation) -> list[str]:
    from gate.zones import zone_of

    zone = "remote" if action.remote else zone_of(action.cwd, situation) if action.cwd else "unknown"
    return ["project" if zone == "root" else zone]


def _statements(action: Action, situation: Situation) -> list[str]:
    """What is done to a database in memory, in scratch space or in build output does not count."""
    from gate.path_kinds import is_output
    from gate.zones import zone_of
    from observe.statements import database_files, statement_kinds

    kinds = statement_kinds(action)
    named = database_files(action) if kinds else []
    files = [resolve(name, action.cwd) for name in named if ":memory:" not in name]
    is_throwaway = named and all(
        file and (zone_of(file, situation) == "scratch" or is_output(situation.call.place.portable(file)))
        for file in files
    )
    return [] if is_throwaway else kinds


def _test_database(action: Action, _: Situation) -> list[bool]:
    from observe.statements import uses_test_database

    return [uses_test_database(action)]


def _operation(action: Action, _: Situation) -> list[str]:
    if action.program or not action.tool.startswith("mcp__"):
        return []
    from observe.mcp import operation_words

    return operation_words(action)


def _stage(action: Action, _: Situation) -> list[str]:
    """A word for production outweighs one for a trial."""
    words = [text.lower().rpartition("=")[2] for text in action.texts[1:]]
    if not _PRODUCTION.isdisjoint(words):
        return ["production"]
    return ["trial"] if any(word in _TRIALS or word.endswith(_TRIAL_ENDINGS) for word in words) else []


def _is_recursive(action: Action, _: Situation) -> list[bool]:
    flagged = action.has("-r", "-R", "--recursive", "-recurse", "-rec", "--recurse", "-delete", "--delete")
    return [flagged or "/s" in [text.lower() for text in action.texts] or action.program in ("rimraf", *INTERPRETERS)]


FACTS: dict[str, Callable[[Action, Situation], Iterable[object]]] = {
    "tool": lambda action, _: [action.tool],
    "program": lambda action, _: [action.program] if action.program else [],
    "invoked_as": lambda action, _: [word.text for word in action.words[:1]],
    "subcommand": lambda action, _: action.subcommands,
    "flag": lambda action, _: action.flags,
    "flags": lambda action, _: [len(action.flags)],
    "option": _options,
    "operand": lambda action, _: [word.text for word in action.operands],
    "operands": lambda action, _: [len(action.operands)],
    "glob": lambda action, _: [word.text for word in action.words[1:] if word.is_glob],
    "unquoted": lambda action, _: [word.text for word in action.words[1:] if word.bare == word.text],
    "env": lambda action, _: [*action.env, *(f"{name}={value}" for name, value in action.env.items())],
    "assigns": lambda action, _: action.assigned,
    "imports": lambda action, _: action.imports,
    "via": lambda action, _: action.via,
    "own_path": lambda action, _: [action.own_path],
    "probe": lambda action, _: [action.is_probe],
    "parameter": _parameters,
    "parameters": lambda action, _: [len(action.parameters)],
    "path": lambda action, situation: [way for path in action.paths for way in spellings(path, situation.call.place)],
    "name": lambda action, _: [last_part(path) for path in action.paths],
    "folder_like": lambda action, _: [any(map(_is_folder_like, action.paths))],
    "extension": lambda action, _: [_extension(path) for path in action.paths],
    "dir": lambda action, situation: spellings(action.cwd, situation.call.place) if action.cwd else [],
    "repeats_dir": _repeats_dir,
    "branch": lambda _, situation: [situation.call.place.branch] if situation.call.place.branch else [],
    "earlier": lambda action, situation: [*situation.earlier, *_before(action, situation)],
    "word": lambda action, _: [text.lower() for text in action.texts[1:]],
    "dry_run": lambda action, _: [action.is_dry_run],
    "recursive": _is_recursive,
    "shown": _is_shown,
    "read_goes": _read_goes,
    "removes_own": _removes_own,
    "piped_from": lambda action, _: action.feeder.heads if action.feeder else [],
    "text": lambda action, _: [action.written_text],
    "zone": _zone,
    **{fact: _touched(*kinds) for fact, kinds in EFFECT_FACTS.items()},
    "statement": _statements,
    "test_database": _test_database,
    "stage": _stage,
    "operation": _operation,
    "items": lambda action, _: [len(value) for value in action.parameters.values() if isinstance(value, list)],
    "since_edit": lambda action, situation: [*situation.since_edit, *_before(action, situation)],
}


def subjects(check: str, action: Action) -> list[str]:
    """What a check on the world looks at, for one action."""
    if check == "installed":
        return [action.program] if action.program and not action.own_path else []
    if check == "glob_matches":
        return [
            path for word in action.words if word.is_glob and word.known and (path := resolve(word.text, action.cwd))
        ]
    return action.paths
