"""unlost view, without a display."""

import base64
import json
import os
import struct
import subprocess
import zlib
from pathlib import Path

import pytest

UNLOST = Path(os.environ["UNLOST_BUILD"]) / "bin/unlost"


def view(folder, *arguments, **variables):
    return subprocess.run(
        [UNLOST, "view", "--size", "96x64", "--output", "out.png", *arguments],
        cwd=folder,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        timeout=300,
    )


def picture(folder, *arguments, losses=0, **variables):
    done = view(folder, *arguments, **variables)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("recovered") == losses, done.stderr
    png = (folder / "out.png").read_bytes()
    assert len(set(zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :]))) > 30
    return png


@pytest.fixture
def folder(tmp_path):
    """Holds a triangle that rises, and a sky of two colours."""
    data = struct.pack("<11f", 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1)
    accessor = {"bufferView": 0, "componentType": 5126, "type": "VEC3"}
    model = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 44, "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 44}],
        "accessors": [
            {**accessor, "count": 3},
            {**accessor, "count": 2, "type": "SCALAR", "byteOffset": 36},
            {**accessor, "count": 2, "byteOffset": 12},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "animations": [
            {
                "samplers": [{"input": 1, "output": 2}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            }
        ],
    }
    (tmp_path / "model.gltf").write_text(json.dumps(model))
    (tmp_path / "empty.gltf").write_text(json.dumps({"asset": model["asset"]}))
    (tmp_path / "sky.hdr").write_bytes(b"#?RADIANCE\n\n-Y 2 +X 1\n\x40\x60\xf0\x80\xf0\x60\x20\x7f")
    return tmp_path


def test_the_built_in_scene_is_the_same_after_a_loss(folder):
    options = ["--frames", "3", "--shadows", "pcf"]
    unbroken = picture(folder, *options)
    assert picture(folder, *options, "--lose-at", "2", losses=1) == unbroken


def test_a_model_moves_on_through_a_loss_in_the_driver(folder):
    options = ["model.gltf", "--env", "sky.hdr", "--frames", "4"]
    unbroken = picture(folder, *options)
    assert picture(folder, *options, losses=1, UNLOST_LOSE_AT="9") == unbroken
    assert picture(folder, *options[:-1], "1") != unbroken


def change(folder, **members):
    model = json.loads((folder / "model.gltf").read_text())
    (folder / "changed.gltf").write_text(json.dumps({**model, **members}))
    return "changed.gltf"


def test_an_ignored_extension_is_named_once_and_leaves_no_mark_on_the_file(folder):
    plain = picture(folder, "model.gltf", "--env", "sky.hdr")
    nodes = [{"mesh": 0, "extensions": {"ACME_fur": {}}}]
    done = view(
        folder, change(folder, extensionsUsed=["ACME_fur"], nodes=nodes), "--env", "sky.hdr"
    )
    assert done.returncode == 0
    assert done.stderr.count("ACME_fur") == 1
    assert "changed.gltf: shown without ACME_fur" in done.stderr
    assert (folder / "out.png").read_bytes() == plain


def test_the_framing_holds_the_whole_animation(folder):
    """A still model is framed alike if it has an unseen copy where the animation ends."""
    options = ["--env", "sky.hdr", "--shadows", "off"]
    animation = json.loads((folder / "model.gltf").read_text())["animations"][0]
    animation["samplers"][0]["interpolation"] = "STEP"
    moving = picture(folder, change(folder, animations=[animation]), *options)
    start = {"mesh": 0, "translation": [1, 0, 0]}
    # Half a turn about the diagonal leaves the same box, and shows the triangle's back.
    end = {"mesh": 0, "translation": [0, 1, 0], "rotation": [1, 1, 0, 0]}
    assert picture(folder, change(folder, animations=[], nodes=[start]), *options) != moving
    assert picture(folder, change(folder, animations=[], nodes=[start, end]), *options) == moving


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--shadows", "soft"], 2, 'esm, csm, pcf or off, not "soft"'),
        (["absent.glb"], 1, "absent.glb"),
        (["empty.gltf"], 1, "empty.gltf: there is no mesh"),
        (["sky.hdr"], 1, "sky.hdr: not valid JSON"),
        (["model.gltf", "--env", "model.gltf"], 1, "model.gltf: not a Radiance"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, arguments, status, message):
    # With no cache, the driver is still compiling when the error comes.
    done = view(folder, *arguments, MESA_SHADER_CACHE_DISABLE="true")
    assert done.returncode == status
    assert message in done.stderr
    assert not (folder / "out.png").exists()
