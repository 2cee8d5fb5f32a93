"""JSON, word splitting, the bash grammar and `os`, without the start-up cost of their packages.

The hook is a new process for every event, and `import json` or `import tree_sitter` alone
costs more than all its work. This is the only file that leans on private parts. For the same
reason, code on the hook's path imports `typing` only under TYPE_CHECKING and `re` only on demand.
"""

from __future__ import annotations

import sys
from _frozen_importlib import FrozenImporter
from _frozen_importlib_external import ExtensionFileLoader, PathFinder
from _json import encode_basestring, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tree_sitter import Node, Parser


class _DecoderSettings:
    strict = True
    parse_float = parse_constant = float
    parse_int = int

    def __getattr__(self, name: str) -> None:
        """No hooks, whichever this release of Python looks for: 3.15 added one."""


_scan = make_scanner(_DecoderSettings())  # type: ignore[arg-type]
_encode = make_encoder(None, str, encode_basestring, None, ":", ",", False, False, True)
_parsers: list[Parser] = []


def loads(data: bytes) -> Any:
    text = data.decode("utf-8-sig" if data[:1] == b"\xef" else "utf-8", "replace").lstrip()
    try:
        value, end = _scan(text, 0)
    except (StopIteration, SystemError) as error:  # Its own error type lives in the json package.
        raise ValueError("not valid JSON") from error
    except RecursionError as error:
        raise ValueError("JSON that is nested too deeply") from error
    if text[end:].strip():  # Stripped beforehand, a large payload would be copied for its last line break.
        raise ValueError("not valid JSON")
    return value


def loads_object(text: str) -> dict[str, Any]:
    """Empty unless the text is a JSON object."""
    try:
        value = loads(text.encode())
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def dumps(value: object) -> bytes:
    """One line of UTF-8, whatever a reader takes for a line break."""
    text = "".join(_encode(value, 0))
    if not text.isascii():
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode("utf-8", "replace")


def name_words(name: str) -> list[str]:
    """The words of a snake, kebab or camel name, found without `re`."""
    if name.islower() and name.replace("_", "").isalnum():  # As most parameters are named.
        return name.replace("_", " ").split()
    spaced = "".join(
        " " if not letter.isalnum() else " " + letter if letter.isupper() and previous.islower() else letter
        for previous, letter in zip(" " + name, name, strict=False)
    )
    return spaced.split()


def defer_os() -> None:
    """For the hook's own process: `os` starts with what is built in, and loads the rest if that is ever asked for."""
    spec = FrozenImporter.find_spec("os")
    if "os" in sys.modules or sys.platform == "win32" or not spec:
        return
    import posix

    module = type(sys)("os")
    names = vars(module)

    def load_the_rest(name: str) -> object:
        if not name.startswith("__") or name == "__all__":
            del names["__getattr__"]
            module.__spec__ = spec
            FrozenImporter.exec_module(module)
        if name not in names:
            raise AttributeError(name)
        return names[name]

    encoding = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
    names.update(vars(posix) | names)
    names["fsencode"] = lambda path: path if isinstance(path := posix.fspath(path), bytes) else path.encode(*encoding)
    names["environ"] = {name.decode(*encoding): value.decode(*encoding) for name, value in posix.environ.items()}
    names.update(sep="/", SEEK_END=2, __getattr__=load_the_rest)
    sys.modules["os"] = module
    names["path"] = sys.modules["os.path"] = __import__("posixpath")


def _with_stand_ins(load: Callable[[], object]) -> None:
    """tree-sitter's extension imports `re` and `enum` as it loads, for queries and logging, which we never use."""
    stand_ins = {
        name: type(sys)(name) for name in ("re", "enum") if "re" not in sys.modules and name not in sys.modules
    }
    for module in stand_ins.values():
        vars(module).update(compile=None, IntEnum=lambda *_: int)
    sys.modules.update(stand_ins)
    try:
        load()
    finally:
        for name in stand_ins:
            del sys.modules[name]


def _binding(package: str) -> Any:
    """A package's extension module, without running the package's __init__."""
    name = f"{package}._binding"
    if name not in sys.modules:
        folder = PathFinder.find_spec(package)
        spec = folder and PathFinder.find_spec(name, folder.submodule_search_locations)
        if not spec or not spec.origin:
            raise ModuleNotFoundError(name)
        loader = ExtensionFileLoader(name, spec.origin)
        _with_stand_ins(lambda: loader.exec_module(sys.modules.setdefault(name, loader.create_module(spec))))
    return sys.modules[name]


def parse_bash(source: bytes) -> Node:
    if not _parsers:
        binding = _binding("tree_sitter")
        _parsers.append(binding.Parser(binding.Language(_binding("tree_sitter_bash").language())))
    return _parsers[0].parse(source).root_node
