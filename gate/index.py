"""The index as the gate reads it: the current version, from which a call loads only the rules that it could meet."""

from __future__ import annotations

import os

from gate.index_file import IndexFile, by_key
from gate.index_keys import BRIEFING, call_keys, scoped
from observe.errors import NewerFormat
from observe.files import open_to_read, read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from gate.rule import Rule
    from gate.team import Team
    from observe.call import Call
    from observe.event import Json
    from observe.place import Place

GATE_FILE = "gate.index"
TEAM_FOLDER = ".scar"
_MAX_KEPT_KEYS = 100_000  # A process that judges many calls keeps what it has read.
_MAX_KEPT_PLACES = 1000
_POINTER_BYTES = 100


def index_folder(home: str) -> str:
    return os.path.join(home, "index")


def version_folder(home: str, version: int) -> str:
    return os.path.join(index_folder(home), f"{version:04d}")


def pointer_file(home: str) -> str:
    return os.path.join(index_folder(home), "current")


def versions(home: str) -> list[int]:
    names = os.listdir(index_folder(home)) if os.path.isdir(index_folder(home)) else []
    return sorted(int(name) for name in names if name.isdecimal())


def current_version(home: str) -> int:
    """0 when there is none."""
    try:
        return int(read_start(pointer_file(home), _POINTER_BYTES))
    except ValueError:
        return 0


def configured(rules: Iterable[Rule], settings: Json) -> list[Rule]:
    """The rules with the responses that the settings give them, less those that are off."""
    kept: list[Rule] = []
    for rule in rules:
        response = settings["responses"].get(rule["id"])
        if response != "off":
            kept.append({**rule, "response": response} if response and rule["response"] != "brief" else rule)
    return kept


class _Settings(dict[str, "Any"]):
    """An index that an earlier release compiled lacks the newer settings. Until the next compile, defaults serve."""

    def __init__(self, values: Json, table: str = "") -> None:
        tables = {name: _Settings(value, name) for name, value in values.items() if not table and type(value) is dict}
        super().__init__(values | tables)
        self._table = table

    def __missing__(self, name: str) -> Any:
        from gate.settings import default_settings

        return (default_settings()[self._table] if self._table else default_settings())[name]


class Index:
    """The current version; if that is damaged, the last good one before it; failing all, the built-in packs."""

    def __init__(self, home: str, version: int = 0, dry: bool = False) -> None:
        """A dry index writes no compiled form of a repository's rules."""
        self._home = home
        self._dry = dry
        self._team: Team | None = None
        self.version = version or current_version(home)
        self.problem = ""
        self._remedy = "Run `scar compile`."
        self._file: IndexFile | None = None
        self._settings: Json = {}
        self._placed: dict[tuple[str, str], Json] = {}  # The settings, by project and root.
        self._filed: dict[str, list[Rule]] = {}
        if not self.version:
            self.problem = "no index is current"
            self.version = max(versions(home), default=0)

    @property
    def problem_report(self) -> str:
        stand_in = f"index {self.version}" if self.version else "the built-in rules"
        return self.problem and f"{self.problem}, so the gate uses {stand_in}. {self._remedy}"

    def take_notices(self) -> list[str]:
        """What the user should hear of a repository's own rules."""
        if not self._team:
            return []
        notices, self._team.notices = self._team.notices, []
        return notices

    def _read(self, keys: list[str]) -> None:
        if self.version:
            with open_to_read(
                os.path.join(version_folder(self._home, self.version), GATE_FILE), buffering=1024
            ) as file:
                self._file = self._file or IndexFile(file)
                self._settings = self._file.settings
                self._filed.update({key: self._file.rules(file, key) for key in keys})
        elif not self._settings:
            from gate.rule_file import builtin_rules
            from gate.settings import default_settings

            self._settings, self._filed = {"user": default_settings(), "projects": {}}, by_key(builtin_rules())

    def _load(self, keys: list[str]) -> None:
        if self.version and len(self._filed) > _MAX_KEPT_KEYS:
            self._filed = {}
        while (missing := [key for key in keys if key not in self._filed]) or not self._settings:
            try:
                return self._read(missing)
            except (OSError, ValueError, KeyError, TypeError, NewerFormat) as error:
                if not self.version:
                    raise
                if isinstance(error, NewerFormat) and not self.problem:
                    self.problem = f"index {self.version} was written by a newer Scartissue"
                    self._remedy = "Upgrade to use it."
                self.problem = self.problem or f"index {self.version} cannot be read"
                self.version = max((older for older in versions(self._home) if older < self.version), default=0)
                self._file, self._settings, self._placed, self._filed = None, {}, {}, {}
        return None

    def rules(self, keys: Iterable[str], place: Place) -> list[Rule]:
        """As they are configured in that place, each with only the conditions filed under these keys."""
        self._load(keys := scoped(keys, place))
        rules: dict[str, Rule] = {}
        for rule in (rule for key in keys for rule in self._filed.get(key, ())):
            if known := rules.get(rule["id"]):
                rule = {**known, "when": known["when"] + [one for one in rule["when"] if one not in known["when"]]}
            rules[rule["id"]] = rule
        own = configured([rules[rule_id] for rule_id in sorted(rules)], self.settings(place))
        return own + self._team_rules(own, place, is_briefing=f":{BRIEFING}" in keys)

    def _team_rules(self, own: list[Rule], place: Place, is_briefing: bool) -> list[Rule]:
        folder = f"{place.root}/{TEAM_FOLDER}"
        if not place.root or place.is_remote or not os.path.isdir(folder):
            return []
        from gate.team import Team, responses_for, unrepeated

        self._team = self._team or Team(self._home, self._dry)
        rules = self._team.rules(folder, place, self.version)
        rules = [rule for rule in rules if (rule["response"] == "brief") == is_briefing]
        rules = configured(rules, {"responses": responses_for(rules, self.settings(place)["responses"])})
        return [left for rule in rules if (left := unrepeated(rule, own, place))]

    def settings(self, place: Place) -> Json:
        """Callers share them, and must not change them."""
        if (key := (place.project, place.root)) not in self._placed:
            if len(self._placed) > _MAX_KEPT_PLACES:
                self._placed = {}
            self._placed[key] = self._settings_in(place)
        return self._placed[key]

    def _settings_in(self, place: Place) -> Json:
        self._load([])
        compiled = self._settings
        settings: Json = compiled["user"] | {"scar_home": self._home}
        for project, differences in compiled["projects"].items():
            if place.belongs_to(project):
                settings |= differences
        return _Settings(settings)

    def rules_for(self, call: Call) -> list[Rule]:
        return self.rules(call_keys(call), call.place)
