"""What must have worked or failed for a command to run, and the directory in which it then runs."""

from __future__ import annotations

from observe.paths import resolve
from observe.words import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.action import Action
    from observe.words import Values

    # Earlier actions, each with whether it worked.
    Given = tuple[tuple[Action, bool], ...]

MAX_GIVEN = 32
_PUSHERS = ("pushd", "push-location")
_POPPERS = ("popd", "pop-location")
_IN_THE_SAME_SHELL = frozenset(("builtin", "command", "noglob", "time"))
MOVERS = ("cd", "chdir", "set-location", "sl", *_PUSHERS, *_POPPERS)


class Flow:
    """It keeps `setting`, the surroundings that a shell's next command gets, up to date."""

    def __init__(self, setting: Action, values: Values) -> None:
        self.setting = setting
        self.values = values
        self.stops_at_errors = False
        self.has_left = False  # The last command was `exit` or its like.
        self.ends = {True: setting.given, False: setting.given}  # What is known if the last command worked, or failed.
        self.pushed: list[str] = []
        self.moved: tuple[str, str] | None = None  # To and from where the current statement has moved.

    def note(self, action: Action) -> None:
        known = self.setting.given[-MAX_GIVEN:]
        self.ends = {True: (*known, (action, True)), False: (*known, (action, False))}
        self.has_left = action.program in ("exit", "return", "continue", "break")
        if self.stops_at_errors and not action.may_fail:
            self.setting.given = self.ends[True]
        if self.has_left:
            self.moved = None
        elif action.program in MOVERS and _IN_THE_SAME_SHELL.issuperset(action.via[len(self.setting.via) :]):
            self._change_directory(action)
        elif action.program == "set" and (action.has("-e") or "errexit" in action.texts):
            self.stops_at_errors = True

    def negate(self) -> None:
        self.ends = {True: self.ends[False], False: self.ends[True]}

    def end_statement(self) -> None:
        """What follows `cd x;` runs whether or not the `cd` worked."""
        if self.moved and not self.stops_at_errors:
            self.setting.unchecked_cd = self.moved
        self.moved = None

    def _target(self, action: Action) -> Word:
        if action.program in _POPPERS:
            return Word(self.pushed.pop() if self.pushed else self.setting.cwd)
        if action.program in _PUSHERS:
            self.pushed.append(self.setting.cwd)
        [target, *_] = action.operands or self.values.get("HOME") or [Word("-")]
        return (self.values.get("OLDPWD") or [target])[0] if target.text == "-" else target

    def _change_directory(self, action: Action) -> None:
        target, before, self.setting.unchecked_cd = self._target(action), self.setting.cwd, None
        is_lost = not target.shape.partition("/")[0].isprintable() or target.text in ("-", "")
        self.setting.cwd = "" if is_lost else resolve(target.shape.replace("\0", "*"), before)
        is_sure = action.program in _POPPERS or "XXX" in target.text  # The second is a name from mktemp.
        self.moved = None if is_sure else (self.setting.cwd if target.known else "", before)
        for name, folder in (("OLDPWD", before), ("PWD", self.setting.cwd)):
            self.values.pop(name, None)
            if folder:
                self.values[name] = [Word(folder)]


class Aside:
    """A part of a pipeline, or a background job. It has a process of its own, so the shell stays as it was."""

    def __init__(self, flow: Flow, is_background: bool, keeps_variables: bool) -> None:
        setting = flow.setting
        self._flow, self._keeps_variables = flow, keeps_variables
        self._place = setting.cwd, setting.unchecked_cd, setting.in_background
        self._state = flow.stops_at_errors, flow.pushed[:], flow.moved
        self._values = dict(flow.values)
        setting.in_background = setting.in_background or is_background

    @property
    def has_moved(self) -> bool:
        return self._flow.setting.cwd != self._place[0]

    def leave(self) -> None:
        flow, setting = self._flow, self._flow.setting
        if self.has_moved or not self._keeps_variables:
            flow.values.clear()
            flow.values |= self._values
        setting.cwd, setting.unchecked_cd, setting.in_background = self._place
        flow.stops_at_errors, flow.pushed, flow.moved = self._state
        flow.has_left = False


class Fork:
    """An `&&`, an `||` or an `if`: its branch runs if its condition has worked, or if that has failed."""

    def __init__(self, flow: Flow, if_worked: bool) -> None:
        self._flow = flow
        self._if_worked = if_worked
        self._before = self._otherwise = flow.setting.given
        flow.ends = {True: self._before, False: self._before}

    def enter(self) -> None:
        ends = self._flow.ends
        self._flow.setting.given, self._otherwise = ends[self._if_worked], ends[not self._if_worked]

    def enter_other(self) -> None:
        self._flow.setting.given, self._otherwise = self._otherwise, self._before

    def leave(self) -> None:
        flow = self._flow
        flow.setting.given = self._otherwise if flow.has_left else self._before
        flow.ends[not self._if_worked], flow.has_left = flow.setting.given, False
