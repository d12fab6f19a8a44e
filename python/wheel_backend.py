"""Makes the wheel: the package, with the installed programs and libraries inside it.

pip calls `build_wheel`. `./run dist` runs this file: wheel_backend.py TREE VERSION OUTPUT_FOLDER
"""

import base64
import hashlib
import platform
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TAG = f"py3-none-linux_{platform.machine()}"
METADATA = """\
Metadata-Version: 2.4
Name: lookdev
Version: {version}
Summary: A path tracer for look development and product shots
License-File: LICENSE
Requires-Python: >=3.10
Requires-Dist: numpy>=1.22
"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: lookdev\nRoot-Is-Purelib: false\nTag: {TAG}\n"
ENTRY_POINTS = "[console_scripts]\nlookdev = lookdev.__main__:main\n"
PLAIN, EXECUTABLE = 0o100644, 0o100755


def files_below(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def contents(tree: Path, version: str, info: str) -> Iterator[tuple[str, bytes, int]]:
    """Gives each member's name, bytes and mode."""
    for path in files_below(ROOT / "python/lookdev"):
        if path.suffix != ".pyc":
            yield f"lookdev/{path.name}", path.read_bytes(), PLAIN
    programs = files_below(tree / "bin")
    for path in [
        *programs,
        tree / "lib/liblookdev.so",
        *files_below(tree / "lib/lookdev"),
    ]:
        mode = EXECUTABLE if path in programs else PLAIN
        yield f"lookdev/{path.relative_to(tree)}", path.read_bytes(), mode
    yield f"{info}/licenses/LICENSE", (ROOT / "LICENSE").read_bytes(), PLAIN
    licences = tree / "share/doc/lookdev/licences"
    for path in files_below(licences):
        yield f"{info}/licenses/{path.relative_to(licences)}", path.read_bytes(), PLAIN
    yield f"{info}/METADATA", METADATA.format(version=version).encode(), PLAIN
    yield f"{info}/WHEEL", WHEEL.encode(), PLAIN
    yield f"{info}/entry_points.txt", ENTRY_POINTS.encode(), PLAIN


def pack(tree: Path, version: str, folder: Path) -> Path:
    wheel = folder / f"lookdev-{version}-{TAG}.whl"
    info = f"lookdev-{version}.dist-info"
    record = ""
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data, mode in contents(tree, version, info):
            member = zipfile.ZipInfo(name)
            member.external_attr = mode << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest())
            record += f'"{name}",sha256={digest.decode().rstrip("=")},{len(data)}\n'
        archive.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return wheel


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: object = None,
) -> str:
    command = [str(ROOT / "run"), "dist", "--wheel", wheel_directory]
    return Path(subprocess.check_output(command, text=True).splitlines()[-1]).name


class UnsupportedOperation(Exception):
    """Tells a front end to build the wheel straight from the checkout."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("The repository is the source distribution.")


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])))
