"""The folders of the layer include only those that the architecture's table puts below them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_includes_point_down():
    table = (ROOT / "docs/architecture.md").read_text()
    order = re.findall(r"^\| `src/layer/(\w+)`", table, re.MULTILINE)
    layer = ROOT / "src/layer"
    assert sorted(order) == sorted(path.name for path in layer.iterdir() if path.is_dir())
    upward = [
        f"{path.relative_to(ROOT)} includes {included}"
        for place, folder in enumerate(order)
        for path in (layer / folder).rglob("*.[ch]")
        for included in re.findall(r'#include "layer/(\w+)/', path.read_text())
        if order.index(included) < place
    ]
    assert upward == []
