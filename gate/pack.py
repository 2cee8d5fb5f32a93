"""Writes the file of bytecode from which gate/start.py loads the hook."""

import __future__

import ast
import marshal
import os

from gate.start import LENGTH_BYTES, PACK, PACKAGES, TOP, stamp_of
from observe.files import write_atomically


class _WithoutTypes(ast.NodeTransformer):
    """Drops what only a type checker reads: a tenth of the bytecode."""

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST:
        is_for_checker = isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING" and not node.orelse
        return ast.copy_location(ast.Pass(), node) if is_for_checker else self.generic_visit(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return ast.copy_location(ast.Pass(), node) if node.module == "__future__" else node


def _bytecode(path: str) -> bytes:
    with open(path, "rb") as file:
        tree = _WithoutTypes().visit(ast.parse(file.read(), path))
    return marshal.dumps(compile(tree, path, "exec", __future__.annotations.compiler_flag, optimize=2))


def write_pack() -> None:
    modules, body = {}, bytearray()
    for package in PACKAGES:
        for folder, _, names in os.walk(TOP + package):
            for source in (
                f"{folder[len(TOP) :]}/{name}".replace(os.sep, "/") for name in names if name.endswith(".py")
            ):
                stamp, code = stamp_of(source), _bytecode(TOP + source)
                name = source.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                modules[name] = (source, stamp, len(body), len(code))
                body += code
    table = marshal.dumps(modules)
    write_atomically(PACK, len(table).to_bytes(LENGTH_BYTES) + table + body, mode=0o644)
