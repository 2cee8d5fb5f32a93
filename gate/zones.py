"""Where a path lies, as seen from the project. Rules name these zones, and docs/rules.md lists them."""

from __future__ import annotations

from gate import path_kinds
from gate.patterns import covers, fits, fixed_part, is_glob, is_like
from observe.effects import GIT_LOSSES
from observe.paths import is_within, resolve
from observe.repository import find_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.world import Situation
    from observe.action import Action
    from observe.effects import Effect

LABELS = (
    "project root scratch home system disk gate elsewhere remote unknown maybe-top credentials holds-credentials"
    " key-store remote-data env-file git git-hook client-settings shell-settings protected other-project made"
).split()
_TEMPORARY = (
    *("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders", "/dev"),
    *("/var/cache", "/var/lib/apt/lists", "/proc", "C:/Temp", "C:/tmp", "C:/Windows/Temp", "*/AppData/Local/Temp"),
)
_SCRATCH_IN_HOME = (
    *("~/.cache", "~/.npm", "~/Library/Caches", "~/tmp", "~/.tmp", "~/.bun/install/cache"),
    *("~/.gradle/caches", "~/.m2/repository", "~/.cargo/registry", "~/go/pkg/mod", "~/.pnpm-store", "~/.yarn/cache"),
    *("~/.nuget/packages", "~/.pub-cache", "~/.yarn/berry/cache", "~/.local/share/pnpm/store", "~/Library/pnpm/store"),
    *("~/.ivy2/cache", "~/.composer/cache", "~/.cargo/git", "~/.cocoapods/repos", "~/.local/share/virtualenvs"),
    *("~/.gradle/daemon", "~/.gradle/wrapper", "~/.node-gyp", "~/.ccache", "~/.conda/pkgs", "~/.hex/packages"),
    *("~/.*/cache", "~/.*/caches", "~/Library/*/Caches", "~/AppData/Local/*-cache", "~/AppData/Local/*/Cache"),
    # The agent's own notes.
    *("~/.claude/plans", "~/.claude/tasks", "~/.claude/teams", "~/.claude/todos", "~/.claude*/projects/*/memory"),
    "~/.claude/agent-memory",
)
_SYSTEM = (
    *("/bin", "/boot", "/etc", "/lib", "/lib64", "/sbin", "/sys", "/usr/bin", "/usr/lib", "/usr/sbin", "/usr/share"),
    *("/var/lib", "/var/log", "/System", "/private/etc", "C:/Windows", "C:/Program Files"),
    *("/private/var/db", "/private/var/log"),
)
_DISKS = ("/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/mmcblk", "/dev/disk", "/dev/rdisk", "/dev/md")
_INSTALLED = ("*/tools/scartissue/*", "*/venvs/scartissue/*", "*/.scartissue/*", "*/.local/bin/scar/*")
_FOLLOWS_NO_LINK = ("deletes", "moves")
_UNDOINGS = ("deletes", *GIT_LOSSES)


def _in_any(path: str, folders: tuple[str, ...]) -> bool:
    return any(is_like(f"{path}/", f"{folder}/*") for folder in folders)


def _listed(path: str, setting: str, situation: Situation) -> list[str]:
    """The folders and globs of a setting that hold the path."""
    absolute = map(situation.call.place.absolute, situation.settings.get(setting, ()))
    return [glob for glob in absolute if covers(glob, path)]


def _gate_homes(situation: Situation) -> set[str]:
    """As it is written, and through its symlinks."""
    home = resolve(situation.settings.get("scar_home", "") or f"{situation.call.place.home}/.scartissue")
    return {home, situation.world.real(home, is_logged=False)} - {""}


def _is_the_gate(path: str, situation: Situation) -> bool:
    path = path.lower()
    is_installed = any(is_like(f"{path}/", pattern) for pattern in _INSTALLED)
    return is_installed or any(covers(home.lower(), path) for home in _gate_homes(situation))


def _outside(path: str, situation: Situation) -> str:
    place = situation.call.place
    if is_within(path, place.home) and place.home != "/":
        return "scratch" if _in_any("~" + path[len(place.home) :], _SCRATCH_IN_HOME) else "elsewhere"
    if path.startswith((*_DISKS, "/dev/mapper/")):
        return "disk"
    if _in_any(path, _TEMPORARY) and path not in ("/dev", "/dev/*", "/proc"):
        return "scratch"
    return "system" if _in_any(path, _SYSTEM) or any(covers(path, folder) for folder in _SYSTEM) else "elsewhere"


def zone_of(path: str, situation: Situation, counts_made: bool = True) -> str:
    place = situation.call.place
    whole = path.removesuffix("/**") or "/"
    if _is_the_gate(whole, situation):
        return "gate"
    if path_kinds.is_regenerated(place.portable(path)) or _listed(whole, "scratch_paths", situation):
        return "scratch"
    is_project = place.root not in ("", "/", place.home, *_TEMPORARY)
    if covers(whole, place.home) or whole.removesuffix("/*").removesuffix("/.*") in (place.home, "", whole[:2]):
        return "home"
    if counts_made and situation.session.made_above(whole):
        return "scratch"
    if is_project and covers(whole, place.root) and "**" not in whole:
        return "root"
    if is_project and is_within(whole, place.root):
        return "project"
    return _outside(whole, situation)


def _real(path: str, kind: str, situation: Situation) -> str:
    """Through its symlinks, but spelled from the project and the home folder as they are known."""
    place, world = situation.call.place, situation.world
    followed = fixed_part(path) if is_glob(path) else path.rpartition("/")[0] if kind in _FOLLOWS_NO_LINK else path
    real = world.real(followed or "/").rstrip("/") + path[len(followed.rstrip("/")) :]
    for folder in (place.root, place.home) if real != path else ():
        if folder and is_within(real, real_folder := world.real(folder)):
            return folder + real[len(real_folder) :]
    return real or "/"


def _kinds(path: str, kind: str, situation: Situation) -> list[str]:
    place = situation.call.place
    kinds = path_kinds.kinds_of(path, place.portable(path))
    homes = _gate_homes(situation)
    if any(is_within(path, f"{home}/secrets") for home in homes) or _listed(path, "secret_paths", situation):
        kinds.append("credentials")
    if kind == "reads" and path.removesuffix("/**") in (place.home, *homes):
        kinds.append("holds-credentials")
    protected = map(place.absolute, situation.settings.get("protected_paths", ()))
    if any(covers(glob, path) or (kind in _FOLLOWS_NO_LINK and covers(path, glob)) for glob in protected):
        kinds.append("protected")
    in_home = path[len(place.home) + 1 :] if kind in _FOLLOWS_NO_LINK and is_within(path, place.home) else ""
    if in_home and any(fits(folder, in_home) for folder in (".claude", ".codex", ".gemini")):
        kinds.append("client-settings")
    return kinds


class Located:
    """An effect, with its path resolved and every label that a rule may know it by."""

    def __init__(self, effect: Effect, action: Action, situation: Situation) -> None:
        self.kind = effect.kind
        self.path = effect.path
        if effect.path[:1] == "?":
            self.zone = "maybe-top" if effect.path in ("?/", "?/*", "?/**") else "unknown"
            self.labels = [self.zone, *path_kinds.kinds_of(effect.path, effect.path)]
            if path_kinds.is_output(effect.path):
                self.zone, self.labels = "scratch", ["scratch"]
        elif effect.remote:
            self.zone = self._remote_zone()
            self.labels = [self.zone, *path_kinds.kinds_of(effect.path, effect.path)]
            self.labels += ["remote-data"] if self.zone == "remote" and path_kinds.is_data(effect.path) else []
        else:
            self.path = _real(effect.path, effect.kind, situation)
            self._locate(effect.path, situation)
            if self._is_made_by_the_call(action, situation):
                self.zone, self.labels = "scratch", ["scratch"]

    def _is_made_by_the_call(self, action: Action, situation: Situation) -> bool:
        is_at_stake = self.kind in _UNDOINGS if self.zone != "scratch" else "credentials" in self.labels
        if not is_at_stake or not action.after_change or self.zone not in ("project", "elsewhere", "scratch"):
            return False
        written = situation.timeline.written_above(self.path, action)
        return any(situation.world.ask("path_is", path) == "missing" for path in written)

    def _remote_zone(self) -> str:
        if self.path.startswith(_DISKS):
            return "disk"
        is_library = path_kinds.is_library(self.path.rpartition("/")[2]) and self.path.count("/") > 1
        is_system = _in_any(self.path, (*_SYSTEM, "/usr/local/bin", "/usr/local/lib"))
        is_built = (is_library or path_kinds.is_output(self.path)) and not is_system
        return "scratch" if is_built or _in_any(self.path, _TEMPORARY) else "remote"

    def _secrets_of_others(self, situation: Situation) -> list[str]:
        """A person may have filled in the `.env` that the session began, or put a key in its folder."""
        kinds = path_kinds.kinds_of(self.path, situation.call.place.portable(self.path))
        if "credentials" not in kinds and "env-file" not in kinds:
            return []
        from gate.authors import is_foreign

        return kinds if situation.world.recall("foreign", self.path, is_foreign, self.path, situation) else []

    def _added_zone(self, situation: Situation) -> str:
        """Few calls get as far as the look, which reads files."""
        place, whole = situation.call.place, self.path.removesuffix("/**")
        is_temporary = self.zone == "scratch" and self.kind in _UNDOINGS and not is_within(whole, place.root)
        if is_temporary:
            is_plain = not path_kinds.is_regenerated(whole) and not _listed(whole, "scratch_paths", situation)
            if situation.session.made_above(whole) or not is_plain or not find_checkout(fixed_part(whole)):
                return ""
        elif self.zone != "elsewhere" or self.kind == "reads":
            return ""
        from gate.added import added_zone

        zone = situation.world.recall("added", whole, added_zone, whole, is_temporary, situation)
        return str(zone or "")

    def _locate(self, written: str, situation: Situation) -> None:
        self.zone = zone_of(self.path, situation)
        owner = ""
        self.zone = self._added_zone(situation) or self.zone
        if self.zone == "elsewhere" and self.kind != "reads":
            owner = situation.world.owner(fixed_part(self.path), situation.call.place)
            self.zone = "project" if owner == "own" else self.zone
        self.labels = [self.zone, *(["other-project"] if owner == "other" else [])]
        is_made = situation.session.made_above(self.path)
        if is_made and self.zone == "scratch" and zone_of(self.path, situation, counts_made=False) != "scratch":
            self.labels.append("made")
            self.labels += self._secrets_of_others(situation)
        if self.zone != "scratch" and (part := path_kinds.git_part(self.path)):
            self.labels.append(part)
        if not is_made and not (self.zone == "scratch" and self.kind != "reads"):
            matched = situation.world.matches(self.path) if self.kind == "reads" and is_glob(self.path) else []
            for path in {written, self.path, *matched}:
                self.labels += _kinds(path, self.kind, situation)
