"""Describes a stable webgpu.h to bridge.js, and adds the canvas to a copy of it.

usage: describe.py COMPILER HEADER FOLDER
"""

import json
import re
import sys
from pathlib import Path

from generate import count_of
from headers import read_headers

CANVAS = "EmscriptenSurfaceSourceCanvasHTMLSelector"
CANVAS_STRUCT = f"""typedef struct WGPU{CANVAS} {{
    WGPUChainedStruct chain;
    WGPUStringView selector;
}} WGPU{CANVAS};
"""


def with_canvas(text):
    text = text.replace("WGPUSType_Force32", f"WGPUSType_{CANVAS} = 0x00040000, WGPUSType_Force32")
    anchor = "typedef struct WGPUAdapterInfo {"
    return text.replace(anchor, CANVAS_STRUCT + anchor)


def spelling(enum, name):
    """As the browser has it: RGBA8UnormSrgb is rgba8unorm-srgb, and TriangleList triangle-list."""
    if name in ("Undefined", "BindingNotUsed", "Auto"):
        return None
    if enum.endswith("Format"):
        return re.sub(r"(?<=.)(Srgb|Stencil8)", r"-\1", name).lower()
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=D)(?=Array)", "-", name).lower()


def read_enums(text):
    enums = {}
    for enum, name, value in re.findall(r"\b(WGPU[A-Za-z]+)_(\w+) = (0x\w+),", text):
        enums.setdefault(enum, {})[int(value, 16)] = spelling(enum, name)
    return {enum: names for enum, names in enums.items() if f"typedef enum {enum} " in text}


def describe(members):
    counts = {m.name: count_of(m, members) for m in members if m.pointer}
    return [
        {
            "name": m.name,
            "type": m.base,
            "pointer": m.pointer,
            "count": counts[m.name].name if counts.get(m.name) else None,
        }
        for m in members
    ]


def main(compiler, source, folder):
    text = with_canvas(Path(source).read_text())
    header = Path(folder, "webgpu", "webgpu.h")
    header.parent.mkdir(exist_ok=True)
    header.write_text(text)
    headers = read_headers(compiler, header)
    api = {
        "handles": headers.handles,
        "flags": re.findall(r"typedef WGPUFlags (\w+);", text),
        "enums": read_enums(text),
        "structs": {name: describe(members) for name, members in headers.structs.items()},
        "functions": {
            f.name: {"params": describe(f.params), "result": f.result.base}
            for f in headers.functions
        },
    }
    lines = [f"$api: {json.dumps(json.dumps(api))},"]
    for f in headers.functions:
        params = ", ".join(p.name for p in f.params)
        lines.append(f"wgpu{f.name}__deps: ['$bridge'],")
        lines.append(f"wgpu{f.name}: ({params}) => bridge.call('{f.name}', [{params}]),")
    Path(folder, "description.js").write_text("addToLibrary({\n" + "\n".join(lines) + "\n});\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
