"""A shell command becomes actions, by one walk over its syntax tree. Nothing is ever run."""

from __future__ import annotations

from observe.action import Action
from observe.errors import UnreadableCall
from observe.flow import Aside, Flow, Fork
from observe.lean import parse_bash
from observe.outputs import printed_text, printed_words
from observe.programs import ACTIVATORS, FILTERS, INTERPRETERS, SHELLS
from observe.words import MAX_EXPANSION, Word, expand, joined, source_of, unknown, with_false_ends_hidden
from observe.wrappers import inner_commands, surround

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tree_sitter import Node

    from observe.place import Place
    from observe.words import Values

    # A node, whether it may fail, the redirections that hang on it, and what is piped into it.
    Step = tuple[Node, bool, list[Node], Action | None]
    Pending = list[Step | Callable[[], None]]

MAX_COMMAND_CHARACTERS = 1_000_000
MAX_NESTING = 64
MAX_ACTIONS = 20_000
MAX_VARIABLE_CHARACTERS = 4096
# A loop is followed for each of its values until a call has had this many rounds; then its variable is unknown.
MAX_ROUNDS = 64
# Within these, the grammar is quick on any text.
_SAFE_BYTES, _SAFE_PIPES = 8192, 1000

_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_LEAVES = ("word", "raw_string", "number", "comment", "string_content", "simple_expansion")
_WORDS = ("command_name", "string", "concatenation")
_SEQUENCES = ("program", "compound_statement", "do_group", *_SUBSHELLS)
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_FORKS = ("list", "if_statement", "elif_clause")
_HOLD_JOBS = (*_SEQUENCES, "if_statement", "elif_clause", "else_clause", "case_item")


def _may_run(word: bytes) -> bool:
    return b"(" in word or b"`" in word


def _piped(part: Node, is_last: bool) -> Node:
    """The grammar can take a whole list for a part of a pipeline, as in `cd a && b 2>&1 | c`."""
    while True:
        body = part.named_children[0] if part.type == "redirected_statement" else part
        if body.type not in ("list", "pipeline"):
            return part
        part = body.named_children[0 if is_last else -1]


class _Reading:
    """What all the shells of one call share."""

    def __init__(self, as_zsh: bool) -> None:
        self.as_zsh = as_zsh  # Which, unlike bash, runs the last part of a pipeline itself.
        self.depends_on_shell = False
        self.actions: list[Action] = []
        self.assigned: set[str] = set()
        self.heredocs: list[str] = []
        self.rounds = 0
        self.functions: dict[str, Node] = {}
        self.uncalled: dict[Node, None] = {}  # The bodies of functions.
        self.printers: dict[str, Action] = {}  # By how the command refers to their output: `$(...)` or `$NAME`.

    @property
    def last(self) -> Action | None:
        return self.actions[-1] if self.actions else None


class _Shell:
    """What one shell process knows at a point in the command. A subshell gets a copy."""

    def __init__(self, reading: _Reading, setting: Action, values: Values, depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise UnreadableCall(f"it nests more than {MAX_NESTING} levels deep")
        self.reading = reading
        self.setting = setting  # An action without words: the surroundings that the next command gets.
        self.values = values
        self.depth = depth
        self.has_spans = True  # Whether its source is the call's own command.
        self.flow = Flow(setting, values)
        self._traps: list[Action] = []
        self._asides: dict[Node, str] = {}  # What is about to run in a process of its own, and why.
        self.stdin = ""  # What its commands inherit from the wrapper that started it.

    def subshell(self) -> _Shell:
        inner = _Shell(self.reading, self.setting.started([]), dict(self.values), self.depth + 1)
        inner.has_spans, inner.flow.stops_at_errors = self.has_spans, self.flow.stops_at_errors
        return inner

    def run(self, script: str) -> None:
        if self.setting.tool == "PowerShell":
            from observe.powershell import as_bash

            script, original = as_bash(script), script
            self.has_spans = self.has_spans and len(script) == len(original)
        tree = _parse(script)
        if tree.has_error:
            from observe.salvage import lift_heredocs, simple_commands

            self.has_spans = False
            tree = _parse(script := lift_heredocs(script, self.reading.heredocs))
            if tree.has_error:
                pieces = list(simple_commands(script))
                for (piece, is_piped), (_, feeds) in zip(pieces, [*pieces[1:], ("", False)], strict=False):
                    is_aside = (feeds or is_piped) and self.setting.tool != "PowerShell"
                    leave = self._set_aside("piped" if feeds else "last") if is_aside else None
                    self.walk(_parse(piece), feeder=self.reading.last if is_piped else None)
                    if leave:
                        leave()
                    self.setting.unchecked_cd = None
                self._exit()
                return
        self.walk(tree)
        self._exit()

    def _exit(self) -> None:
        """Traps run last. So, for all we know, does a function that nothing is seen to call."""
        for trap in self._traps:
            trap.cwd = self.setting.cwd
            self._start(trap.operands[0].text, trap)
        walked = set()
        while self.reading.uncalled and not self.depth:
            if (body := self.reading.uncalled.popitem()[0]) not in walked:
                walked.add(body)
                self.has_spans = False
                self.subshell().walk(body)

    def _define(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            name = source_of(node.named_children[0])
            self.reading.functions[name] = body
            self.reading.uncalled[body] = None

    def _call(self, action: Action) -> None:
        name = action.words[0].text
        body = self.reading.functions.pop(name)  # A call of itself is not followed.
        self.reading.rounds += 1
        if self.reading.rounds > MAX_ROUNDS:
            self.reading.uncalled[body] = None
        else:
            self.reading.uncalled.pop(body, None)
            given = {str(number): [word] for number, word in enumerate(action.words[1:10], 1)} | {"@": action.words[1:]}
            outer = {key: self.values.pop(key) for key in "123456789@" if key in self.values}
            self.values |= given
            had_spans, self.has_spans = self.has_spans, False
            self.walk(body, feeder=action.feeder)
            self.has_spans, self.flow.has_left = had_spans, False
            for key in given:
                self.values.pop(key, None)
            self.values |= outer
        self.reading.functions[name] = body

    def walk(self, top: Node, redirects: list[Node] | None = None, feeder: Action | None = None) -> None:
        # A stack, because a long chain of && is as deep as it is long.
        pending: Pending = [(top, False, redirects or [], feeder)]
        while pending:
            if not isinstance(step := pending.pop(), tuple):
                step()
                continue
            node, may_fail, redirects, feeder = step
            kind = node.type
            if self._asides and node in self._asides:
                pending.append(self._set_aside(self._asides.pop(node)))
            if kind in ("|", "|&"):
                following = pending.pop()
                pending.append((*following[:3], self.reading.last) if isinstance(following, tuple) else following)
            elif kind in _LEAVES:
                continue
            elif kind == "command":
                self._command(node.named_children, may_fail, redirects, feeder)
            elif kind == "variable_assignment":
                self._assign(node)
            elif kind == "declaration_command":
                self._declare(node)
            elif kind in _SUBSHELLS and node != top:
                self._substitution(node, redirects, feeder)
            elif kind == "test_command":
                self._test(node, may_fail)
            elif kind == "function_definition":
                self._define(node)
            elif kind == "for_statement":
                self._loop(node, redirects)
            elif kind == "heredoc_body" and b"`" in (node.text or b""):
                self._backticks(node)
                pending += self._steps(step)
            elif kind == "redirected_statement" and not node.child_by_field_name("body"):
                self._command(node.named_children, may_fail, redirects, feeder)
            else:
                pending += self._steps(step)

    def _set_aside(self, why: str) -> Callable[[], None]:
        """Returns what ends it."""
        aside = Aside(self.flow, is_background=why == "background", keeps_variables=why == "last")

        def leave() -> None:
            is_disputed = why == "last" and aside.has_moved
            self.reading.depends_on_shell |= is_disputed
            if not (is_disputed and self.reading.as_zsh):
                aside.leave()

        return leave

    def _note_asides(self, node: Node) -> None:
        parts = node.children
        for part, following in zip(parts, [*parts[1:], None], strict=False):
            if following and following.type == "&":
                self._asides[part] = "background"
            elif node.type == "pipeline" and part.is_named:
                self._asides.setdefault(_piped(part, is_last=not following), "piped" if following else "last")

    def _steps(self, step: Step) -> Pending:
        """A node's children, the last first."""
        node, may_fail, redirects, feeder = step
        kind = node.type
        children = node.children if kind == "pipeline" or kind in _FORKS else node.named_children
        if kind == "redirected_statement":
            return self._redirected(step)
        if (kind == "pipeline" or kind in _HOLD_JOBS) and self.setting.tool != "PowerShell":
            self._note_asides(node)
        is_or = kind == "list" and children[1].type == "||"
        guarded = 1 if kind == "if_statement" else 0 if is_or or kind == "while_statement" else -1
        fork = Fork(self.flow, if_worked=not is_or) if kind in _FORKS else None
        steps: Pending = []
        for at, child in enumerate(children):
            if fork and not child.is_named:
                steps += [fork.enter] if child.type in ("&&", "||", "then") else []
                continue
            if fork and child.type in ("elif_clause", "else_clause"):
                steps.append(fork.enter_other)
            # The grammar hangs the last command's redirections on the whole list or pipeline.
            own = redirects if at == len(children) - 1 else []
            steps.append((child, may_fail or at == guarded, own, feeder if at == 0 else None))
            if kind in _SEQUENCES:
                steps.append(self.flow.end_statement)
        steps += [fork.leave] if fork else [self.flow.negate] if kind == "negated_command" else []
        return steps[::-1]

    def _redirected(self, step: Step) -> Pending:
        node, may_fail, redirects, feeder = step
        body, *own = node.named_children
        if body.type == "while_statement" and own and own[0].children[-1].type == "process_substitution":
            self._expand(own.pop(0).named_children[-1])
            feeder = self.reading.last
        # The grammar files the rest of a heredoc's line under the heredoc.
        heredocs = [one for one in own if one.type == "heredoc_redirect"]
        rest = [child for one in heredocs for child in one.named_children if child.type not in _REDIRECTS]
        return [*((child, False, [], None) for child in reversed(rest)), (body, may_fail, own + redirects, feeder)]

    def _test(self, node: Node, may_fail: bool) -> None:
        """`[ ! -f x ]` is `test ! -f x`."""
        words, pending = [Word("test")], node.named_children[::-1]
        while pending:
            if (part := pending.pop()).type.endswith("_expression"):
                pending += part.children[::-1]
            else:
                words += self._expand(part)
        action = self.setting.started(words)
        action.may_fail = may_fail
        self._add(action)

    def _loop(self, node: Node, redirects: list[Node]) -> None:
        name, body = source_of(node.named_children[0]), node.child_by_field_name("body")
        words = [word for child in node.children_by_field_name("value") for word in self._expand(child)]
        self.reading.rounds += len(words)
        for word in words if words and self.reading.rounds <= MAX_ROUNDS else [None]:
            self.values.pop(name, None)
            if word:
                self.values[name] = [word]
            if body:
                self.walk(body, redirects)

    def _substitution(self, node: Node, redirects: list[Node] | None = None, feeder: Action | None = None) -> None:
        inner, before = self.subshell(), len(self.reading.actions)
        inner.setting.captured = inner.setting.captured or node.type != "subshell"
        if opened := node.children_by_field_name("redirect"):  # $(< file)
            inner._command(opened, False, [], None)
        inner.walk(node, redirects, feeder)
        inner._exit()
        source = source_of(node).strip()
        self.values.pop(source, None)
        if node.type == "command_substitution" and len(self.reading.actions) > before:
            last = self.reading.printers[source] = self.reading.actions[-1]
            if (printed := [Word(last.stdin)] if last.program == "cat" and last.stdin else printed_words(last)) and (
                last.program != "echo" or len(node.named_children) == 1
            ):
                self.values[source] = printed

    def _backticks(self, body: Node) -> None:
        """The grammar leaves these unread, but they run unless the delimiter is quoted."""
        start = next(child for child in (body.parent or body).children if child.type == "heredoc_start")
        if source_of(start).replace("_", "").replace("-", "").isalnum():
            for script in source_of(body).replace("\\`", "").split("`")[1:-1:2]:
                inner = self.subshell()
                inner.has_spans, inner.setting.captured = False, True
                inner.run(script)

    def _expand(self, node: Node, split: bool = True) -> list[Word]:
        if (kind := node.type) in _SUBSHELLS:
            self._substitution(node)
        elif kind not in _LEAVES and (kind not in _WORDS or _may_run(node.text or b"")):
            self.walk(node)
        words = expand(node, self.values, split and self.setting.tool != "PowerShell")
        for word in words if not self.has_spans else ():
            word.span = None
        return words

    def _assignment(self, node: Node) -> tuple[str, list[Word]]:
        value = node.child_by_field_name("value")
        return source_of(node.children[0]), self._expand(value, split=False) if value else [Word("")]

    def _assign(self, node: Node) -> tuple[str, list[Word]]:
        name, words = self._assignment(node)
        self.values.pop(name, None)
        self.reading.assigned.add(name)
        if words and (printer := self.reading.printers.get(words[0].text)):
            self.reading.printers[f"${name}"] = self.reading.printers[f"${{{name}}}"] = printer
        if sum(len(word.text) for word in words) <= MAX_VARIABLE_CHARACTERS and node.children[1].type == "=":
            self.values[name] = words
        self.setting.own_path = self.setting.own_path or name == "PATH"
        return name, words

    def _declare(self, node: Node) -> None:
        for child in node.named_children:
            if child.type != "variable_assignment":
                self._expand(child)
                continue
            name, words = self._assign(child)
            if node.children[0].type == "export":
                self.setting.env = self.setting.env | {name: joined(words, " ").text}

    def _command(self, children: list[Node], may_fail: bool, redirects: list[Node], feeder: Action | None) -> None:
        env = dict(self.setting.env)
        words: list[Word] = []
        previous, end = 0, -1
        for child in children:
            if (kind := child.type) == "variable_assignment":
                name, value = self._assignment(child)
                env[name] = joined(value, " ").text
            elif kind in _REDIRECTS:
                redirects = [*redirects, child]
            elif kind != "comment":
                expanded = self._expand(child)
                if words and child.start_byte == end:  # The grammar ends a word at most escapes that follow a quote.
                    starts, words = words[previous:], words[:previous]
                    expanded = [joined([start, word]) for start in starts for word in expanded][:MAX_EXPANSION]
                previous, end = len(words), child.end_byte
                words += expanded
        stdin, files = "", []
        if redirects:
            from observe.redirections import Redirections

            found = Redirections(self._expand, self.values, self.reading.heredocs)
            found.read(redirects)
            stdin, files, may_fail = found.stdin, found.files, may_fail or found.hides_errors
            words += found.words
        if not words and files:
            words = [Word(":")]
        if words and words[0].text:
            action = self.setting.started(words)
            action.env, action.redirects, action.feeder = env, files, feeder
            action.stdin = stdin or (printed_text(feeder) if feeder else self.stdin)
            action.own_path = action.own_path or "PATH" in env
            action.may_fail = may_fail
            before = len(self.reading.actions)
            self._add(action)
            if self.reading.printers:
                self._note_consumers(self.reading.actions[before:])
            if words[0].text in self.reading.functions:
                self._call(action)

    def _note_consumers(self, actions: list[Action]) -> None:
        printers = self.reading.printers
        while len(printers) > MAX_ROUNDS:
            del printers[next(iter(printers))]
        for action in actions:
            text = " ".join([*(word.text for word in action.words if not word.known), action.stdin])
            for reference, printer in printers.items() if "$" in text or "`" in text else ():
                _, found, rest = text.partition(reference)
                if found and not f"a{rest[:1] or ' '}".isidentifier():
                    printer.consumers.append(action)

    def _add(self, action: Action) -> None:
        actions = self.reading.actions
        if len(action.via) > MAX_NESTING:
            raise UnreadableCall(f"it nests more than {MAX_NESTING} levels deep")
        if len(actions) >= MAX_ACTIONS:
            raise UnreadableCall(f"it runs more than {MAX_ACTIONS:,} programs")
        if actions:
            previous = actions[-1]
            action.after_change = previous.after_change or not (previous.only_reads or previous.program in action.via)
        if action.captured or action.writes or action.program not in FILTERS:
            feeder = action.feeder
            while feeder and not feeder.captured:
                feeder.captured, feeder = True, feeder.feeder
        action.assigned = self.reading.assigned
        actions.append(action)
        if action.feeder:
            action.feeder.consumers.append(action)
        self._change_state(action)
        for inner in inner_commands(action):
            self._start(inner, action)
        if action.program in INTERPRETERS:
            from observe.inline_code import shell_scripts

            for script in shell_scripts(action):
                self._start(script, action)

    def _change_state(self, action: Action) -> None:
        program, operands = action.program, action.operands
        self.flow.note(action)
        if program == "trap" and operands:
            self._traps.append(action)
        elif program in ACTIVATORS or (program in ("source", ".") and operands and "activate" in operands[0].text):
            self.setting.own_path = True
        elif program == "read":
            for word in operands:
                self.values.pop(word.text, None)
            if operands and action.feeder and (listed := printed_words(action.feeder)):
                self.values[operands[-1].text] = listed

    def _start(self, inner: list[Word] | str, outer: Action) -> None:
        if not inner:
            return
        setting = Action(outer.tool, outer.cwd)
        surround(setting, outer)
        if isinstance(inner, list):
            action = setting.started(inner)
            action.redirects = outer.redirects
            if outer.program != "xargs":
                action.stdin, action.feeder = outer.stdin, outer.feeder
            self._add(action)
            return
        values = dict(self.values) if setting.remote == outer.remote else {}
        if setting.remote != outer.remote or "HOME" not in values:
            values["HOME"] = [Word(setting.home)]
        elif "HOME" in outer.env and "$" not in outer.env["HOME"]:
            values["HOME"] = [Word(outer.env["HOME"])]
        if outer.program in SHELLS and outer.has("-c"):
            values |= {str(number): [word] for number, word in enumerate(outer.operands[1:])}
            values["@"] = outer.operands[2:]
        shell = _Shell(self.reading, setting, values, self.depth + 1)
        shell.has_spans = False
        shell.stdin = outer.stdin if inner != outer.stdin else ""
        shell.run(inner)
        if outer.program == "eval" and outer.via == self.setting.via and setting.cwd != outer.cwd:
            self.setting.cwd, self.flow.moved = setting.cwd, setting.unchecked_cd  # It was this very shell.
            self.values |= {"PWD": values.get("PWD", [unknown("$PWD")])}


def _parse(script: str) -> Node:
    source = with_false_ends_hidden(script.encode("utf-8", "replace"))
    if len(source) > _SAFE_BYTES or source.count(b"|") > _SAFE_PIPES:
        from observe.parse_trial import try_parsing

        try_parsing(source)
    return parse_bash(source)


def shell_actions(tool: str, command: str, place: Place) -> list[Action]:
    if len(command) > MAX_COMMAND_CHARACTERS:
        raise UnreadableCall(f"it is longer than {MAX_COMMAND_CHARACTERS:,} characters")
    reading = _read(tool, command, place, as_zsh=False)
    if not reading.depends_on_shell:
        return reading.actions
    # Either shell may run it, so what they would do differently is judged both ways.
    in_bash = {(action.cwd, *action.texts) for action in reading.actions}
    in_zsh = _read(tool, command, place, as_zsh=True).actions
    return reading.actions + [action for action in in_zsh if (action.cwd, *action.texts) not in in_bash]


def _read(tool: str, command: str, place: Place, as_zsh: bool) -> _Reading:
    known = {"HOME": place.home, "PWD": place.cwd, "CLAUDE_PROJECT_DIR": place.root, "TMPDIR": "/tmp"}
    setting = Action(tool, place.cwd)
    setting.home = place.home
    shell = _Shell(_Reading(as_zsh), setting, {name: [Word(value)] for name, value in known.items() if value})
    try:
        shell.run(command)
    except RecursionError as error:
        raise UnreadableCall("it nests too deeply") from error
    return shell.reading
