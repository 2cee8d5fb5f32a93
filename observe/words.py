"""A shell word as the program receives it: quotes removed, braces expanded, known variables filled in."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from tree_sitter import Node

    # By a variable's name, or by the source of a substitution whose output is known.
    Values = dict[str, list["Word"]]

UNKNOWN = "\0"
# One word that would expand to more than this many is taken as unknown.
MAX_EXPANSION = 256
_ANSI_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_SHOWN = bytes.maketrans(b"\x01\x02\x03", b"() ")
_SUBSTITUTIONS = ("command_substitution", "process_substitution", "arithmetic_expansion")


class Word:
    __slots__ = ("bare", "shape", "span", "text")

    def __init__(self, text: str, bare: str = "", shape: str | None = None) -> None:
        self.text = text
        self.bare = bare  # The characters outside quotes, which the shell may still expand.
        self.shape = text if shape is None else shape  # With UNKNOWN for each part decided only at run time.
        self.span: tuple[int, int] | None = None  # Its bytes in the call's command, if it stands there as one word.

    @property
    def known(self) -> bool:
        return UNKNOWN not in self.shape

    @property
    def is_glob(self) -> bool:
        return "*" in self.bare or "?" in self.bare or "/(" in self.bare or "]" in self.bare.partition("[")[2]


def unknown(text: str = "") -> Word:
    return Word(text, shape=UNKNOWN)


def joined(parts: Iterable[Word], separator: str = "") -> Word:
    parts = list(parts)
    text, shape = separator.join(part.text for part in parts), separator.join(part.shape for part in parts)
    return Word(text, "".join(part.bare for part in parts), shape)


def source_of(node: Node) -> str:
    return (node.text or b"").translate(_SHOWN).decode("utf-8", "replace")


def with_false_ends_hidden(source: bytes) -> bytes:
    """The grammar would end a word at an escaped blank, and at the parentheses of app/(shop), a glob to zsh."""
    source = b"\\\\".join(part.replace(b"\\ ", b"\\\x03") for part in source.split(b"\\\\"))
    if b"/(" not in source:
        return source
    import re

    return re.sub(rb"(?<=/)\(([\w.@-]++)\)", b"\x01\\1\x02", source)


def _unescape(text: str, escapable: str = "", meanings: dict[str, str] | None = None) -> tuple[str, str]:
    """The text with its backslashes applied, and the characters that no backslash protects."""
    if "\\" not in text:
        return text, text
    whole, bare = [], []
    characters = iter(text)
    for character in characters:
        if character != "\\":
            whole.append(character)
            bare.append(character)
        elif (escaped := next(characters, "")) != "\n":
            kept = "\\" if escapable and escaped not in escapable else ""
            whole.append(kept + (meanings or {}).get(escaped, escaped))
    return "".join(whole), "".join(bare)


def _ansi_string(body: str) -> str:
    try:
        return body.encode("latin-1", "backslashreplace").decode("unicode_escape")
    except UnicodeDecodeError:
        return _unescape(body, "ntr'\"\\", _ANSI_ESCAPES)[0]


def _default(text: str, values: Values) -> list[Word] | None:
    """What follows `:-`: plain text, or a path below a known variable."""
    start, slash, rest = text.partition("/")
    if "$" not in text and start != "~":
        return [Word(text)]
    folders = values.get("HOME" if start == "~" else start.strip("${}")) if "$" not in rest else None
    return [joined([folder, Word(slash + rest)]) for folder in folders] if folders else None


def _looked_up(node: Node, values: Values) -> list[Word]:
    """The value of a variable or of a substitution."""
    source = source_of(node)
    reference = source.strip()
    if node.type in _SUBSTITUTIONS:
        found = values.get(reference)
    else:
        name, _, modifier = reference.lstrip("$").removeprefix("{").removesuffix("}").partition(":")
        found = values.get(name.removesuffix("[@]").removesuffix("[*]")) if modifier[:1] in ("", "?", "-") else None
        if modifier[:1] == "-" and not (found and found[0].text):
            found = _default(modifier[1:].strip("'\""), values)
        elif modifier[:1] == "?" and not (found and found[0].text):
            return [Word(source, shape=UNKNOWN * 2)]  # Unknown, but never empty.
    if found is None:
        return [unknown(source)]
    lead = Word(source[: len(source) - len(source.lstrip())])  # In a string, the grammar takes in the blanks before.
    return [joined([lead, Word(word.text, shape=word.shape)]) for word in found]


def _combined(parts: list[list[Word]]) -> list[list[Word]] | None:
    """Each way to take one word of each part; None when there are too many."""
    ways: list[list[Word]] = [[]]
    for options in parts:
        if len(options) == 1:
            for way in ways:
                way.append(options[0])
        elif len(ways) * len(options) > MAX_EXPANSION:
            return None
        else:
            ways = [[*way, option] for way in ways for option in options]
    return ways


def _string(node: Node, values: Values) -> list[Word]:
    source, start = (node.text or b"").translate(_SHOWN), node.start_byte
    parts, done = [], source.find(b'"') + 1
    for child in [*(child for child in node.named_children if child.type != "string_content"), None]:
        end = child.start_byte - start if child else len(source) - source.endswith(b'"')
        parts.append([Word(_unescape(source[done:end].decode("utf-8", "replace"), '"$`\\')[0])])
        if child:
            parts.append(_looked_up(child, values))
            done = child.end_byte - start
    ways = _combined(parts)
    return [joined(way) for way in ways] if ways else [unknown(source_of(node))]


def heredoc_text(body: Node, values: Values) -> str:
    """With the known variables filled in. Under a quoted delimiter the grammar finds none."""
    source, parts, done = (body.text or b"").translate(_SHOWN), [], 0
    for child in body.named_children:
        if child.type in ("simple_expansion", "expansion"):
            parts += [source[done : child.start_byte - body.start_byte].decode("utf-8", "replace")]
            parts += [joined(_looked_up(child, values), " ").text]
            done = child.end_byte - body.start_byte
    return "".join(parts) + source[done:].decode("utf-8", "replace")


def _without_braces(parts: list[Word]) -> list[list[Word]] | None:
    """Expands {a,b}, the innermost first."""
    pending, done = [parts], []
    while pending:
        way = pending.pop()
        opened: list[list[int]] = []
        for at, part in enumerate(way):
            if part.bare == "{":
                opened.append([at])
            elif part.bare == "," and opened:
                opened[-1].append(at)
            elif part.bare == "}" and opened and len(cuts := [*opened.pop(), at]) > 2:
                options = [way[left + 1 : right] for left, right in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
                pending += [[*way[: cuts[0]], *option, *way[at + 1 :]] for option in reversed(options)]
                break
        else:
            done.append(way)
        if len(pending) + len(done) > MAX_EXPANSION:
            return None
    return done


def _at_commas(word: Word) -> list[Word]:
    if word.bare != word.text or "," not in word.text:
        return [word]
    return [Word(text, text) for piece in word.text.split(",") for text in (",", piece)][1:]


def _concatenation(node: Node, values: Values) -> list[Word]:
    ways = _combined([_part(child, values) for child in node.children])
    if ways and len(ways) == 1 and any(part.bare == "{" for part in ways[0]):
        ways = _without_braces([piece for part in ways[0] for piece in _at_commas(part)])
    return [joined(way) for way in ways] if ways else [unknown(source_of(node))]


def _part(node: Node, values: Values) -> list[Word]:
    kind = node.type
    if kind == "string":
        return _string(node, values)
    if kind == "raw_string":
        return [Word(source_of(node)[1:-1])]
    if kind == "ansi_c_string":
        return [Word(_ansi_string(source_of(node)[2:-1]))]
    if kind in ("simple_expansion", "expansion", *_SUBSTITUTIONS):
        return _looked_up(node, values)
    if kind == "concatenation":
        return _concatenation(node, values)
    if kind == "array":
        return [word for child in node.named_children for word in expand(child, values)]
    if kind == "brace_expression":
        return [unknown(source_of(node))]
    return [Word(*_unescape(source_of(node)))]


def _with_home(word: Word, values: Values) -> Word:
    user, slash, _ = word.text[1:].partition("/")
    if word.bare[:1] != "~" or word.text[:1] != "~" or not values.get("HOME") or not (user.isalnum() or not user):
        return word
    home = values["HOME"][0].text
    folder = home if not user else "/root" if user == "root" else f"{home.rpartition('/')[0]}/{user}"
    return Word(folder + word.text[len(user) + 1 :], word.bare, folder + slash + word.shape.partition("/")[2])


def expand(node: Node, values: Values, split: bool = True) -> list[Word]:
    """The words that one word of source becomes. An assignment's value is not `split` at blanks."""
    if node.type == "command_name" and node.children:
        node = node.children[0]
    if node.type == "word" and "\\" not in (text := source_of(node)) and text[:1] != "~":  # Most are this plain.
        words = [Word(text, text)]
    else:
        words = [_with_home(word, values) for word in _part(node, values)]
    if split and node.type in ("simple_expansion", "expansion", "command_substitution"):
        words = [each for word in words for each in (map(Word, word.text.split()) if word.known else [word])]
    if len(words) == 1:
        words[0].span = node.byte_range
    return words
