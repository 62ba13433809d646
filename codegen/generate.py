"""Writes the layer's plumbing for one set of WebGPU headers."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import jinja2
from headers import Function, Headers, Member, read_headers
from table import DEFERRED, KNOWN_HANDLES, RESTORABLE_STRUCTS, Kind, classify

CHAIN_LINKS = ("WGPUChainedStruct", "WGPUChainedStructOut")


def count_of(member: Member, siblings: Sequence[Member]) -> Member | None:
    """The sibling that holds the length of an array, by the headers' naming habits."""
    sizes = {member.name + "Size"} | ({"size", "sizeBytes"} if member.base == "void" else set())
    for sibling in siblings:
        # Dropping the stem's last letter lets entryCount find entries.
        counts = sibling.name.endswith("Count") and member.name.startswith(sibling.name[:-6])
        if counts or sibling.name in sizes:
            return sibling
    return None


def shape_of(headers: Headers, member: Member, siblings: Sequence[Member]) -> str:
    """How a member is copied. Each name but `plain` is a ul_field_kind."""
    if member.base in CHAIN_LINKS:
        return "chain" if member.pointer else "plain"
    if member.base in headers.handles:
        return "handles" if member.pointer else "handle"
    if member.base == "char" and member.declaration.count("*") == 2:
        return "c_strings"
    if member.pointer:
        opaque = member.base == "void" and not count_of(member, siblings)
        return "plain" if opaque else "pointer"
    if member.base == "WGPUStringView":
        return "string"
    return "inline" if is_deep(headers, member.base) else "plain"


def is_deep(headers: Headers, name: str) -> bool:
    """Whether assignment leaves part of this type uncopied."""
    members = headers.structs.get(name, ())
    return any(shape_of(headers, member, members) != "plain" for member in members)


def handles_in(headers: Headers, name: str) -> list[Member]:
    return [member for member in headers.structs.get(name, ()) if member.base in headers.handles]


def guess_kind(headers: Headers, function: Function) -> Kind:
    """For a function that the table lacks, by its signature."""
    first = function.params[0].base if function.params else ""
    if first not in headers.handles:
        return Kind.FORWARD
    is_command = first.endswith("Encoder") and function.result.declaration == "void"
    return Kind.UNKNOWN_COMMAND if is_command else Kind.UNKNOWN


def with_event(function: Function) -> Function:
    """The function with the layer's event in place of its callback."""
    event = Member("event", "void", True, "ul_event *event")
    params = (event if p.name == "callbackInfo" else p for p in function.params)
    return replace(function, params=tuple(params))


def render(headers: Headers, backend: str, output: Path) -> None:
    templates = Path(__file__).with_name("templates")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    recorded = (Kind.COMMAND, Kind.WRITING_COMMAND, Kind.PASS_BOUNDARY, Kind.UNKNOWN_COMMAND)
    kinds = {f.name: classify(f.name) or guess_kind(headers, f) for f in headers.functions}
    structs = {
        name: members
        for name, members in headers.structs.items()
        if name not in (*CHAIN_LINKS, "WGPUStringView")
    }
    chained = [name for name in structs if f"WGPUSType_{name[4:]}" in headers.enumerators]
    restorable = RESTORABLE_STRUCTS.split()
    environment.filters["short"] = lambda name: name.removeprefix("WGPU")
    environment.globals.update(
        backend=backend,
        handles=headers.handles,
        opaque=[name for name in headers.handles if name[4:] not in KNOWN_HANDLES.split()],
        structs=structs,
        chained=chained,
        unknown=[name for name in chained if backend == "dawn" and name[4:] not in restorable],
        has_c_strings=any(
            shape_of(headers, member, members) == "c_strings"
            for members in structs.values()
            for member in members
        ),
        functions=headers.functions,
        commands=[f for f in headers.functions if kinds[f.name] in recorded],
        deferred=[
            (with_event(f), DEFERRED[f.name]) for f in headers.functions if f.name in DEFERRED
        ],
        Kind=Kind,
        classify=kinds.get,
        handles_in=lambda name: handles_in(headers, name),
        count_of=count_of,
        shape_of=lambda member, siblings: shape_of(headers, member, siblings),
    )
    output.mkdir(parents=True, exist_ok=True)
    for template in templates.glob("*.*.jinja"):
        (output / template.stem).write_text(environment.get_template(template.name).render())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", required=True, help="a C compiler, to preprocess with")
    parser.add_argument("--backend", required=True, help="wgpu27, wgpu29, dawn or web")
    parser.add_argument("header", type=Path, help="wgpu.h, or else webgpu.h")
    parser.add_argument("output", type=Path, help="the folder to write into")
    args = parser.parse_args()

    headers = read_headers(args.compiler, args.header)
    unknown = [f"wgpu{f.name}" for f in headers.functions if not classify(f.name)]
    if unknown and args.backend != "dawn":
        sys.exit(f"{args.header}: not classified in codegen/table.py: {', '.join(unknown)}")
    render(headers, args.backend, args.output)


if __name__ == "__main__":
    main()
