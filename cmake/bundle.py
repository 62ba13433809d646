"""Copies into an install the libraries that its binaries need and that are not the system's."""

import argparse
import json
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

SYSTEM_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")

# conda writes its prefix into a library, for fonts, certificates and plug-ins. These are the places
# that the system has for the same things. The first that matches is taken.
SYSTEM_PLACES = {
    b"/ssl/cacert.pem": b"/etc/ssl/certs/ca-certificates.crt",
    b"/ssl": b"/etc/ssl",
    b"/etc": b"/etc",
    b"/var": b"/var",
    b"": b"/usr",
}


def needed_by(binaries: list[Path]) -> dict[str, Path]:
    """Each library that must go along, by the name that is asked for."""
    listing = subprocess.run(["ldd", *binaries], check=True, stdout=subprocess.PIPE, text=True)
    missing = re.findall(r"^\t(.+) => not found$", listing.stdout, re.MULTILINE)
    if missing:
        raise SystemExit(f"cannot find {', '.join(sorted(set(missing)))} to install")
    ours = {binary.resolve() for binary in binaries}
    return {
        name: Path(path).resolve()
        for name, path in re.findall(r"^\t([^/]+) => (.+) \(0x\w+\)$", listing.stdout, re.MULTILINE)
        if not path.startswith(SYSTEM_FOLDERS) and Path(path).resolve() not in ours
    }


def conda_prefix_of(library: Path) -> Path | None:
    return next((folder for folder in library.parents if (folder / "conda-meta").is_dir()), None)


def relocated(library: bytes, prefix: Path) -> bytes:
    """conda leaves zeros after each string that it has changed, which makes room for more."""
    old = re.escape(bytes(prefix))
    places = re.compile(b"%s(%s)" % (old, b"|".join(map(re.escape, SYSTEM_PLACES))))

    def rewrite(string: re.Match[bytes]) -> bytes:
        new = places.sub(lambda place: SYSTEM_PLACES[place[1]], string[0].rstrip(b"\0"))
        if len(new) >= len(string[0]):
            raise SystemExit(f"there is no room to change a path to {new!r}")
        return new.ljust(len(string[0]), b"\0")

    return re.sub(old + rb"[^\0]*\0+", rewrite, library)


def copy_licences(libraries: Iterable[Path], prefix: Path, target: Path) -> None:
    files = {str(each.relative_to(prefix)) for each in libraries if each.is_relative_to(prefix)}
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if files.isdisjoint(package["files"]):
            continue
        folder = target / f"{package['name']}-{package['version']}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "SPDX").write_text(f"{package.get('license', 'NOASSERTION')}\n")
        texts = Path(package["link"]["source"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, folder, dirs_exist_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("install", type=Path, help="the prefix that is being installed")
    parser.add_argument("binaries", type=Path, nargs="+", help="its binaries in the build tree")
    args = parser.parse_args()

    libraries = needed_by(args.binaries)
    prefixes = {path: conda_prefix_of(path) for path in libraries.values()}
    folder = args.install / "lib/unlost/bundled"
    for name, path in libraries.items():
        prefix = prefixes[path]
        contents = path.read_bytes()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)  # A running program may have it mapped.
        (folder / name).write_bytes(relocated(contents, prefix) if prefix else contents)
    for prefix in filter(None, set(prefixes.values())):
        copy_licences(prefixes, prefix, args.install / "share/doc/unlost/bundled")


if __name__ == "__main__":
    main()
