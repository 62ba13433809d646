"""`unlost map`, as its user runs it."""

import socket
import sqlite3
import struct
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))
from harness import notices, unlost

SIZE = ("--size", "256x256")


def png(*color):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes([0, *color]))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def tileset(path, tiles=None, **metadata):
    tiles = tiles or [png(60 * i, 200, 90) for i in range(4)]
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("CREATE TABLE metadata (name, value)")
        file.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        file.executemany("INSERT INTO metadata VALUES (?, ?)", metadata.items())
        rows = [(i % 2, i // 2, tile) for i, tile in enumerate(tiles)]
        file.executemany("INSERT INTO tiles VALUES (1, ?, ?, ?)", rows)
    return path


@pytest.fixture
def draw(tmp_path):
    def run(*arguments, status=0):
        output = tmp_path / "out.png"
        output.unlink(missing_ok=True)
        done = unlost("map", *arguments, *SIZE, "--output", output)
        assert done.returncode == status, done.stderr
        return output.read_bytes() if output.exists() else None, notices(done)

    return run


@pytest.mark.parametrize("options", [(), ("--no-host-bytes",)])
def test_losses_leave_no_mark_on_the_picture(draw, tmp_path, options):
    source = tileset(tmp_path / "a b.mbtiles", attribution="Us")
    unbroken, _ = draw(source)
    picture, said = draw(source, *options, "--frames", 3, "--lose-at", "1,3")
    assert picture == unbroken
    assert sum("recovered" in line for line in said) == 2


def test_the_source_the_view_and_the_attribution_each_change_the_picture(draw, tmp_path):
    plain = tileset(tmp_path / "plain.mbtiles")
    runs = [
        (),
        (plain,),
        (plain, "--center", "-70.5,-33"),
        (plain, "--center", "-70.5,-33", "--zoom", 1.5),
        (plain, "--attribution", "Them"),
        (tileset(tmp_path / "credited.mbtiles", attribution="<b>Us</b>"),),
    ]
    assert len({draw(*arguments)[0] for arguments in runs}) == len(runs)


def test_a_picture_that_lacks_a_tile_is_written_but_is_a_failure(draw, tmp_path):
    picture, said = draw(tileset(tmp_path / "bad.mbtiles", [png(1, 2, 3), b"junk"]), status=1)
    assert picture
    assert "incomplete" in said[-1]
    assert "tile 1/1/1" in said[-1]


def test_a_city_with_no_metadata_opens_on_its_tile(draw, tmp_path):
    (tmp_path / "city/13/4400").mkdir(parents=True)
    (tmp_path / "city/13/4400/2686.png").write_bytes(png(1, 2, 3))
    assert draw(tmp_path / "city")[0] == draw(tileset(tmp_path / "same", [png(1, 2, 3)] * 4))[0]


def test_a_server_that_gives_no_tile_is_a_failure_that_says_so(draw, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        _, said = draw(f"http://127.0.0.1:{deaf.getsockname()[1]}/{{z}}/{{x}}/{{y}}", status=1)
    assert "no tile has come" in said[-1]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([__file__], 1, "test_command.py is not an MBTiles file"),
        (["missing.mbtiles"], 1, "cannot open missing.mbtiles"),
        (["http://127.0.0.1/{z}/{x}.png"], 2, "lacks {y}"),
        (["--center", "Paris"], 2, "LON,LAT"),
        (["--center", "1,2,3"], 2, "LON,LAT"),
        (["--center", "nan,0"], 2, "LON,LAT"),
        (["--center", "37.8,-122.4"], 2, "latitude -122.4"),
        (["--center", "181,0"], 2, "longitude 181"),
        (["--zoom", "25"], 2, "from 0 to 24"),
        (["--max-zoom", "2.5"], 2, "whole number"),
        (["--tile-size", "300"], 2, "power of two"),
    ],
)
def test_bad_input_is_refused_by_its_cause(draw, arguments, status, cause):
    picture, said = draw(*arguments, status=status)
    assert picture is None
    assert cause in said[-1]
