"""The action: one thing that a call does."""

from __future__ import annotations

from observe import programs
from observe.paths import last_part, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.effects import Effect
    from observe.event import Json
    from observe.flow import Given
    from observe.words import Word

SUBCOMMAND_DEPTH = 3
_NEW_TEXT = ("content", "newText", "new_source", "new_string")
SAME_PROGRAM = {
    "podman": "docker",
    "nerdctl": "docker",
    "podman-compose": "docker-compose",
    "gawk": "awk",
    "gsed": "sed",
    "scartissue": "scar",
    "scartissue.cli": "scar",
}


def _program(word: Word) -> str:
    """`prisma` for /opt/bin/Prisma.exe and for prisma@latest. File names often ignore case."""
    name = last_part(word.text).lower().removesuffix(".exe")
    name = "python3" if name.startswith("python3.") else name.partition("@")[0] or name
    name = "php" if name.rstrip("0123456789.") == "php" else name
    return SAME_PROGRAM.get(name, name)


class Action:
    """One program that a shell command runs, or a whole call of any other tool."""

    def __init__(self, tool: str, cwd: str, words: list[Word] | None = None, parameters: Json | None = None) -> None:
        self.tool = tool
        self.cwd = cwd  # Empty after a `cd` to somewhere unknown.
        self.parameters = parameters or {}
        self.words = words or []  # The program, then its arguments.
        self.program = _program(self.words[0]) if self.words else ""
        self.flags: list[str] = []
        self.options: list[tuple[str, str]] = []  # Flags with their values.
        self.operands: list[Word] = []
        self.env: dict[str, str] = {}
        self.assigned: set[str] = set()  # The variables that its call sets, anywhere.
        self.stdin = ""  # From a heredoc, a here-string or a piped `echo`.
        self.redirects: list[tuple[str, Word]] = []  # Each "<", ">", ">>" or "2>", with its file.
        self.feeder: Action | None = None  # What is piped into it.
        self.captured = False  # Its output goes to a variable or to a program that uses it, not to the agent.
        self.via: tuple[str, ...] = ()  # The wrappers around it, outermost first.
        self.remote = False  # It runs on another machine or in a container.
        self.mounts: dict[str, str] | None = None  # In a new container: the folders that it shares with this machine.
        self.home = ""
        self.own_path = False  # A launcher or an activation decides where its program is found.
        self.may_fail = False  # `|| ...` follows, an `if` tests it, or its errors are discarded.
        self.in_background = False  # The shell does not wait for it.
        self.after_change = False  # An earlier action of the call may change the disk first.
        # It runs even if a `cd` has failed: to this folder (empty if unknown), from that one.
        self.unchecked_cd: tuple[str, str] | None = None
        self.given: Given = ()  # It runs only if these earlier actions have worked, or failed.
        self.consumers: list[Action] = []  # What gets its output, by a pipe, a substitution or a variable.
        self.file = ""  # What a file tool works on,
        self.file_parameter = ""  # and the parameter that names it.
        self._effects: list[Effect] | None = None
        if len(self.words) > 1:
            self._read_arguments()

    def _read_arguments(self) -> None:
        head = self.program
        takes_value = programs.VALUE_FLAGS.get(head, "").split()
        remaining = iter(self.words[1:])
        for word in remaining:
            if word.text == "--":
                self.operands.extend(remaining)
            elif not word.text.startswith("-") or word.text == "-":
                if len(self.operands) < 2 and (own := programs.VALUE_FLAGS.get(head := f"{head} {word.text}")):
                    takes_value = own.split()
                self.operands.append(word)
            else:
                flag, value = self._read_flags(word.text, takes_value)
                if value is None and flag in takes_value and (following := next(remaining, None)):
                    value = following.text
                if value is not None:
                    self.options.append((flag, value))
                    if not self.operands and flag in programs.DIRECTORY_FLAGS.get(self.program, ()):
                        self.cwd = "" if "$" in value else resolve(value, self.cwd)

    def _read_flags(self, text: str, takes_value: list[str]) -> tuple[str, str | None]:
        """Notes the flags in one word. Returns the last, with its value if the word holds that too."""
        flag, equals, value = text.partition("=")
        if self.tool == "PowerShell" and len(flag) > 2:
            flag = flag.lower()
        self.flags.append(flag)
        for full, least in programs.ABBREVIATED_FLAGS.get(self.program, {}).items():
            if least <= len(flag) < len(full) and full.startswith(flag):
                self.flags.append(full)
        if flag.startswith("--") or len(flag) == 2 or flag in takes_value:
            return flag, value if equals else None
        if any(flag.startswith(programs.ATTACHED_VALUE_FLAGS.get(head, ())) for head in self.heads[:2]):
            self.flags.append(flag[:2])
            return flag[:2], text[2:]
        for position, letter in enumerate(flag[1:], 2):  # -rf may be one flag or two.
            self.flags.append(f"-{letter}")
            if f"-{letter}" in takes_value:
                return f"-{letter}", text[position:] or None
        return flag, value if equals else None

    def started(self, words: list[Word]) -> Action:
        """Another action in the same surroundings."""
        action = Action(self.tool, self.cwd, words)
        action.env, action.via, action.home, action.own_path = self.env, self.via, self.home, self.own_path
        action.remote, action.mounts, action.unchecked_cd = self.remote, self.mounts, self.unchecked_cd
        action.may_fail, action.captured, action.given = self.may_fail, self.captured, self.given
        action.in_background = self.in_background
        return action

    def has(self, *flags: str) -> bool:
        return any(flag in self.flags for flag in flags)

    def needs_missing(self, path: str) -> bool:
        """Whether it runs only if the path is missing or empty, as in `[ -f .env ] || cp .env.example .env`."""
        return any(
            (test.program in ("ls", "stat", "test-path") or (test.program == "test" and test.has("-e", "-f", "-s")))
            and worked == ("!" in test.texts)
            and path in test.paths
            for test, worked in self.given
        )

    def values(self, *flags: str) -> list[str]:
        return [value for flag, value in self.options if flag in flags]

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def written_text(self) -> str:
        """The text that the call itself holds for a file."""
        if self.program:
            return "\n".join([*self.texts[1:], self.stdin])
        edits = self.parameters.get("edits")
        parts = [self.parameters, *(edits if isinstance(edits, list) else ())]
        texts = (part.get(name) for part in parts if isinstance(part, dict) for name in _NEW_TEXT)
        return "\n".join(str(text) for text in texts if text)  # A lone text is not copied.

    @property
    def subcommands(self) -> list[str]:
        """For `gh pr diff 7`: "pr" and "pr diff"."""
        found: list[str] = []
        for word in self.operands[:SUBCOMMAND_DEPTH]:
            if not (word.text[:1].isalpha() and word.text.translate(_NAME_PUNCTUATION).isalnum()):
                break
            found.append(f"{found[-1]} {word.text}" if found else word.text)
        return found

    @property
    def heads(self) -> list[str]:
        """How a session remembers it: "npm", "npm run" and "npm run build", or the tool's name."""
        if not self.program:
            return [self.tool]
        return [self.program, *(f"{self.program} {subcommand}" for subcommand in self.subcommands)]

    @property
    def paths(self) -> list[str]:
        if self.file:
            return [self.file]
        return [path for word in self.operands if word.known and word.text and (path := resolve(word.text, self.cwd))]

    @property
    def imports(self) -> list[str]:
        """The top-level modules that a Python one-liner or heredoc needs."""
        if not self.program.startswith("python"):
            return []
        options = dict(self.options)
        names = [options["-m"]] if "-m" in options else []
        code = options.get("-c") or self.stdin
        # An indented import is conditional, most often inside a `try`.
        for statement in (part for line in code.split("\n") if line[:1] != " " for part in line.split(";")):
            keyword, _, rest = statement.strip().partition(" ")
            if keyword in ("import", "from"):
                names += rest.split(",") if keyword == "import" else [rest]
        return [name.split()[0].partition(".")[0] for name in names if name.strip()]

    @property
    def is_dry_run(self) -> bool:
        refused = {flag for flag, value in self.options if value.lower() in ("false", "none", "0")}
        if self.has("--no-dry-run"):
            return False
        if not programs.DRY_RUN_FLAGS.isdisjoint(set(self.flags) - refused):
            return True
        asks_for_help = self.program == "aws" and self.words[-1].text == "help"
        return asks_for_help or any(self.has(*programs.OWN_DRY_RUN_FLAGS.get(head, ())) for head in self.heads[:2])

    @property
    def effects(self) -> list[Effect]:
        if self._effects is None:
            from observe.effects import effects_of

            self._effects = effects_of(self)
        return self._effects

    def _local_paths(self, *kinds: str) -> list[str]:
        return list(
            dict.fromkeys(one.path for one in self.effects if one.kind in kinds and one.is_exact and not one.remote)
        )

    @property
    def creates(self) -> list[str]:
        """The paths that it makes, if they are not there yet."""
        return self._local_paths("creates", "overwrites", "empties", "modifies")

    @property
    def overwrites(self) -> list[str]:
        return self._local_paths("overwrites", "empties", "replaces")

    @property
    def modifies(self) -> list[str]:
        return self._local_paths("modifies")

    @property
    def deletes(self) -> list[str]:
        return self._local_paths("deletes", "moves")

    @property
    def moves(self) -> list[tuple[str, str]]:
        """Each path that it moves, with each place where that may end up."""
        sources = [one.path for one in self.effects if one.kind == "moves"]
        targets = [one.path for one in self.effects if one.kind == "replaces"]
        if len(sources) == 1:
            return [(sources[0], target) for target in targets]
        return list(zip(sources, targets, strict=False))

    @property
    def changed(self) -> list[str]:
        return list(dict.fromkeys([*self.creates, *self.overwrites, *self.deletes]))

    @property
    def writes(self) -> bool:
        """Whether a redirection sends its output to a file."""
        return any(kind != "<" and not file.text.startswith("/dev/") for kind, file in self.redirects)

    @property
    def only_reads(self) -> bool:
        if self.writes or (self.program == "sed" and "-i" in self.flags):
            return False
        subcommand = self.operands[0].text if self.operands else ""
        return self.program in programs.READERS or subcommand in programs.READING_SUBCOMMANDS.get(self.program, ())

    @property
    def is_probe(self) -> bool:
        """It asks whether something is there, so "no" is an answer and not a mistake."""
        return self.may_fail or (len(self.words) == 2 and self.words[1].text in ("--version", "--help"))


_NAME_PUNCTUATION = str.maketrans("", "", "-_:")
