"""Reads webgpu.h and wgpu.h into a small model of their types and functions."""

import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

STANDARD_HEADERS = ("stdint.h", "stddef.h", "math.h")
STANDARD_TYPES = ("size_t", "int32_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t")


@dataclass(frozen=True)
class Member:
    """A struct's field, a function's parameter or its result."""

    name: str
    base: str  # The type without qualifiers or stars.
    pointer: bool
    declaration: str


@dataclass(frozen=True)
class Function:
    name: str  # Without the wgpu prefix.
    result: Member
    params: tuple[Member, ...]


@dataclass
class Headers:
    handles: list[str] = field(default_factory=list)
    structs: dict[str, tuple[Member, ...]] = field(default_factory=dict)
    enumerators: set[str] = field(default_factory=set)
    functions: list[Function] = field(default_factory=list)


def preprocess(compiler: str, header: Path) -> str:
    # Empty stand-ins keep the C library's extensions away from the parser.
    with tempfile.TemporaryDirectory() as stand_ins:
        for name in STANDARD_HEADERS:
            Path(stand_ins, name).touch()
        command = [compiler, "-E", "-P", "-x", "c", "-nostdinc", "-I", stand_ins, str(header)]
        text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return "".join(f"typedef int {name};" for name in STANDARD_TYPES) + text


def read_member(name: str, node: Any) -> Member:
    named = c_ast.Decl(name, [], [], [], [], node, None, None)  # type: ignore[no-untyped-call]
    declaration = c_generator.CGenerator().visit(named)
    pointer = isinstance(node, c_ast.PtrDecl)
    while not isinstance(node, c_ast.IdentifierType | c_ast.Struct | c_ast.Union):
        node = node.type
    base = " ".join(node.names) if isinstance(node, c_ast.IdentifierType) else node.name
    return Member(name, base or "", pointer, declaration)


def read_function(node: Any) -> Function:
    result = read_member(node.name, node.type.type)
    result_type = result.declaration.removesuffix(node.name).strip()
    params = [read_member(p.name, p.type) for p in node.type.args.params if p.name]
    return Function(
        node.name.removeprefix("wgpu"),
        Member("", result.base, result.pointer, result_type),
        tuple(params),
    )


def read_typedef(headers: Headers, node: Any) -> None:
    inner = node.type.type
    if isinstance(node.type, c_ast.PtrDecl):
        if isinstance(inner.type, c_ast.Struct):
            headers.handles.append(node.name)
    elif isinstance(inner, c_ast.Struct) and inner.decls:
        headers.structs[node.name] = tuple(read_member(d.name, d.type) for d in inner.decls)
    elif isinstance(inner, c_ast.Enum):
        headers.enumerators.update(value.name for value in inner.values.enumerators)


def read_headers(compiler: str, header: Path) -> Headers:
    headers = Headers()
    for node in CParser().parse(preprocess(compiler, header)).ext:
        if isinstance(node, c_ast.Typedef):
            read_typedef(headers, node)
        elif isinstance(node.type, c_ast.FuncDecl) and node.name.startswith("wgpu"):
            headers.functions.append(read_function(node))
    return headers
