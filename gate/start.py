"""Starts and ends a hook's process cheaply. Its work takes less time than loading its modules one file at a time."""

import builtins
import gc
import marshal
import sys

# What `os` is made of. That module waits for `defer_os`, which is itself in the pack.
if sys.platform == "win32":
    import nt as _system
else:
    import posix as _system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

PACKAGES = ("gate", "observe")
TOP = __file__[: -len("gate/start.py")]
PACK = f"{TOP}gate/__pycache__/hook.{sys.implementation.cache_tag}.pack"
LENGTH_BYTES = 4
_usual_import = builtins.__import__


def stamp_of(source: str) -> tuple[float, int]:
    state = _system.stat(TOP + source)
    return state.st_mtime, state.st_size


class _Pack:
    """Imports from one file that holds the bytecode of both packages. It is a cache, as a .pyc file is."""

    def __init__(self) -> None:
        self.is_stale = False
        try:
            self._file = open(PACK, "rb", buffering=0)  # noqa: SIM115
            length = int.from_bytes(self._file.read(LENGTH_BYTES))
            self._start = LENGTH_BYTES + length
            self._modules = dict(marshal.loads(self._file.read(min(length, 1 << 20))))
        except (OSError, ValueError, EOFError, TypeError):
            self._modules = {}

    def _load(self, name: str) -> None:
        """Leaves a module to the usual importer if the pack lacks it or its source has changed."""
        parent, _, child = name.rpartition(".")
        if parent and parent not in sys.modules:
            self.import_(parent)
        try:
            source, stamp, offset, length = self._modules[name]
            self._file.seek(self._start + offset)
            code = marshal.loads(self._file.read(length)) if stamp == stamp_of(source) else None
        except (KeyError, OSError, ValueError, EOFError, TypeError):
            code = None
        self.is_stale = self.is_stale or not code
        if not code or name in sys.modules:
            return
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = TOP + source
        if source.endswith("/__init__.py"):
            module.__path__ = [module.__file__.rpartition("/")[0]]
        try:
            exec(code, vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        if parent:
            setattr(sys.modules[parent], child, module)

    def import_(
        self, name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
    ) -> "ModuleType":
        if name.partition(".")[0] in PACKAGES:
            if name not in sys.modules:
                self._load(name)
            for part in fromlist or ():
                if (inner := f"{name}.{part}") in self._modules and inner not in sys.modules:
                    self._load(inner)
            # The usual importer would take longer to find that it has nothing to do than many a module takes to run.
            if fromlist and name in sys.modules and vars(sys.modules[name]).keys() >= {*fromlist}:
                return sys.modules[name]
        return _usual_import(name, globals, locals, fromlist, level)


def run(module: str) -> None:
    """Calls the module's `main`, then leaves without tearing the interpreter down."""
    gc.disable()
    pack = _Pack()
    builtins.__import__ = pack.import_
    from observe.lean import defer_os

    defer_os()
    pack.import_(module)
    sys.modules[module].main()
    sys.stdout.flush()
    if pack.is_stale and _system.access(PACK.rpartition("/")[0], _system.W_OK):
        try:
            from gate.pack import write_pack

            write_pack()
        except (ImportError, OSError, SyntaxError):  # The modules load without it.
            pass
    _system._exit(0)
