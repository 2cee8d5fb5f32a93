"""Reads rules from TOML, and says exactly what is wrong with one that cannot be used."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, cast, get_args

from gate.facts import FACTS
from gate.looks import LOOKS
from gate.rule import Category, Example, Fix, Origin, Response, Rule
from gate.toml_file import Invalid, known, line_of, parse, read_text, typed
from gate.world import CHECKS
from gate.zones import LABELS
from observe.errors import ScarError
from observe.event import Json
from observe.home import BUNDLE
from observe.paths import has_drive

_REQUIRED = ("id", "response", "reason", "instead", "when", "stops", "passes")
_TEXTS = ("id", "reason", "instead", "project")
_CHOICES = {"category": get_args(Category), "response": get_args(Response), "if_unknown": ("fire", "warn", "skip")}
_KEYS = (*_REQUIRED, *_CHOICES, "project", "unless", "fix")
_FACT_TYPES = {"operands": int, "parameters": int, "size": int, "items": int, "flags": int} | dict.fromkeys(
    "own_path probe repeats_dir folder_like installed glob_matches dry_run recursive shown loses_work loses_commits"
    " drops_commits after_failed_cd protected_branch tracks_secret removes_hooks removes_own test_database".split(),
    bool,
)
_LABELLED_FACTS = "reads changes deletes moves overwrites empties permits changes_existing zone".split()
_EXAMPLE_TYPES: dict[str, type] = {"input": dict, "world": dict, "earlier": list, "since_edit": list}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _check_test(fact: str, test: Any) -> None:
    kind = _FACT_TYPES.get(fact, str)
    if isinstance(test, list) and test:
        for option in test:
            _check_test(fact, option)
    elif isinstance(test, dict) and len(test) == 1:
        [(operator, argument)] = test.items()
        known(operator, {str: ("like", "all"), int: ("over", "all"), bool: ("all",)}[kind], f"test for `{fact}`:")
        if operator == "all":
            typed(argument, list, "`all`")
            _check_test(fact, argument)
        else:
            typed(argument, kind, f"`{operator}`")
    else:
        typed(test, kind, f"`{fact}`")
        if fact in _LABELLED_FACTS and test[:1] not in ("/", ".", "~") and not has_drive(test):
            known(test, LABELS, "label (a path starts with ./, ~/ or /):")


def _check_conditions(conditions: list[Any], key: str) -> None:
    for condition in conditions:
        typed(condition, dict, f"`{key}`")
        if not condition:
            raise Invalid(f"`{key}` has an empty condition, which every call would meet.")
        for fact, test in condition.items():
            known(fact, [*FACTS, *CHECKS, *LOOKS], "fact")
            _check_test(fact, test)


def _check_table(table: Any, keys: Collection[str], types: dict[str, type], what: str) -> None:
    typed(table, dict, what)
    for key, value in table.items():
        known(key, keys, f"key in {what}:")
        typed(value, types.get(key, str), f"`{key}` in {what}")


def checked_rule(table: Any, origin: Origin) -> Rule:
    typed(table, dict, "a rule")
    for key in table:
        known(key, _KEYS, "key")
    if missing := [key for key in _REQUIRED if not table.get(key)]:
        raise Invalid(f"it needs {', '.join(f'`{key}`' for key in missing)}.")
    rule: Json = {"origin": origin, "category": "policy", **table}
    for key in rule.keys() & _TEXTS:
        typed(rule[key], str, f"`{key}`")
    if not re.fullmatch(r"[\w.-]+", rule["id"], re.ASCII):
        raise Invalid("an id is made of letters, digits, dots, dashes and underscores.")
    for key in rule.keys() & _CHOICES:
        rule[key] = str(rule[key]).strip().lower()
        known(rule[key], _CHOICES[key], key)
    for key in rule.keys() & {"when", "unless", "stops", "passes"}:
        rule[key] = _as_list(rule[key])
    for key in ("when", "unless"):
        _check_conditions(rule.get(key, []), key)
    for example in rule["stops"] + rule["passes"]:
        if not isinstance(example, str):
            _check_table(example, Example.__annotations__, _EXAMPLE_TYPES, "an example")
    if rule["response"] == "fix" and not rule.get("fix"):
        raise Invalid('response "fix" needs a `fix`.')
    _check_table(rule.get("fix", {}), Fix.__annotations__, {"set": dict}, "`fix`")
    return cast(Rule, rule)


def read_rules(path: Path, origin: Origin) -> Iterator[Rule]:
    text = read_text(path)
    document = parse(path, text)
    if stray := document.keys() - {"rule"}:
        raise ScarError(f"{path}: {min(stray)!r} stands outside a rule. Start each rule with [[rule]].")
    for position, table in enumerate(_as_list(document.get("rule", []))):
        try:
            yield checked_rule(table, origin)
        except Invalid as problem:
            line = line_of(text, ["rule", position] if isinstance(document["rule"], list) else ["rule"])
            raise ScarError(f"{path}, the rule at line {line}: {problem}") from problem


def read_folder(folder: Path, origin: Origin) -> list[Rule]:
    files = sorted(path for path in folder.glob("*") if path.suffix.lower() == ".toml" and path.name[0] != ".")
    return [rule for path in files for rule in read_rules(path, origin)]


def builtin_rules() -> list[Rule]:
    return read_folder(Path(BUNDLE, "data", "packs"), "builtin")
