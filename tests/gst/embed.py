#!/usr/bin/env python3
"""Runs the embedding examples, and checks what the library exports. Usage: embed.py BUILD."""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent.parent / "harness"))
from cases import Counts, Failure, Skip, expect, fail_on, require_program

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1])
LIBRARY = BUILD / "lib" / "libgstopencl-1.0.so"


def libraries_from(folder):
    return os.pathsep.join(filter(None, (str(folder), os.environ.get("LD_LIBRARY_PATH"))))


ENVIRONMENT = {
    **os.environ,
    "GI_TYPELIB_PATH": str(LIBRARY.parent),
    "LD_LIBRARY_PATH": libraries_from(LIBRARY.parent),
    "GST_CL_CACHE": "off",
    "PYTHONDONTWRITEBYTECODE": "1",
}


def run(*command, **variables):
    environment = ENVIRONMENT | variables
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=600, check=False
    )


def lines_of(*command, **variables):
    result = run(*command, **variables)
    if result.returncode:
        raise Failure(f"{command} ended with {result.returncode}: {result.stderr}")
    return result.stdout.splitlines()


def c_example(name):
    return lines_of(BUILD / "examples" / "embed" / name)


def python_example(name, **variables):
    probe = "import gi, numpy; gi.require_versions({'GstVideo': '1.0'})"
    has_typelib = (LIBRARY.parent / "GstCL-1.0.typelib").exists()
    for python in filter(os.path.exists, (sys.executable, "/usr/bin/python3")):
        if has_typelib and run(python, "-c", probe).returncode == 0:
            return lines_of(python, ROOT / "examples" / "embed" / name, **variables)
    raise Skip("it needs introspection data, PyGObject and NumPy")


def expect_flow(lines, start=""):
    """The pattern moves two pixels left in each frame but the first."""
    expect(len(lines), 3)
    for line, wanted in zip(lines, (0, -2, -2), strict=True):
        found = re.fullmatch(re.escape(start) + r"(\S+) right, (\S+) down", line)
        if not found or math.hypot(float(found[1]) - wanted, float(found[2])) > 0.1:
            raise Failure(f"wanted {start}{wanted} right, 0 down; found {line}")


def only_the_api_is_exported():
    headers = "".join(path.read_text("utf-8") for path in (ROOT / "include").rglob("*.h"))
    declared = set(re.findall(r"^GST_CL_API [^;(]*?(\w+) \(", headers, re.MULTILINE))
    exported = {line.split()[0] for line in lines_of("nm", "-DP", "--defined-only", LIBRARY)}
    # The project's own programs link the symbols of the private version.
    exported = {name for name in exported if "GST_CL_PRIVATE_" not in name}
    exported -= {"_init", "_fini", "_edata", "_end", "__bss_start"}
    fail_on(f"{name} is declared or exported, not both" for name in declared ^ exported)
    # The package's list holds all that any release has had.
    released = (ROOT / "debian" / "libgstopencl-1.0-0.symbols").read_text("utf-8")
    expect(set(re.findall(r"(\w+)@Base", released)), exported)


def a_new_library_is_scanned_again():
    """The plugin's own file stays the same when the library gains an element."""
    require_program("gst-inspect-1.0")
    with tempfile.TemporaryDirectory() as folder:
        library = Path(shutil.copy(LIBRARY, f"{folder}/{LIBRARY.name}.0"))
        registry = Path(folder, "registry.bin")
        variables = {
            "LD_LIBRARY_PATH": libraries_from(folder),
            "GST_REGISTRY": str(registry),
            "GST_PLUGIN_SYSTEM_PATH_1_0": "",
            "GST_PLUGIN_PATH_1_0": folder + "/plugins",
        }
        Path(folder, "plugins").mkdir()
        shutil.copy(BUILD / "elements" / "plugin" / "libgstopencl.so", f"{folder}/plugins")
        scans = []
        for modified in (1, 1, 2):
            os.utime(library, (modified, modified))
            lines_of("gst-inspect-1.0", "clgamma", **variables)
            scans.append(registry.read_bytes())
        expect([scans[0] == later for later in scans[1:]], [True, False])


def own_context():
    expect(c_example("own-context"), [f"frame {n} is in our context" for n in range(3)])


def wrap_mem():
    wanted = [f"{grey} becomes {round(255 * (grey / 255) ** 0.5)}" for grey in range(0, 256, 51)]
    expect(c_example("wrap-mem"), wanted)


def take_mem():
    expect(c_example("take-mem"), [f"{320 * 240 // 2} white pixels"] * 3)


def history():
    lines = c_example("history")
    greys = [line.split()[0] for line in lines]
    expect(len(set(greys)), 4)
    expect(
        lines,
        [f"{g} after {greys[max(n - 1, 0)]} {greys[max(n - 2, 0)]}" for n, g in enumerate(greys)],
    )


def flow():
    expect_flow(c_example("flow"))


def frames_in_python():
    # Both edges of a bar move by three columns.
    wanted = [f"(121, 161, 3): {columns} columns changed" for columns in (0, 6, 6)]
    expect(python_example("frames.py"), wanted)


def flow_in_python():
    expect_flow(python_example("flow.py"), "(121, 161, 2): ")


def tensors_in_pytorch():
    lines = python_example("pytorch.py", PYTHONPATH=str(ROOT / "tests/fixtures/pytorch"))
    expect(lines, ["red 1.00, green 0.50, blue 0.00"] * 3)


counts = Counts()
for check in (
    only_the_api_is_exported,
    a_new_library_is_scanned_again,
    own_context,
    wrap_mem,
    take_mem,
    history,
    flow,
    frames_in_python,
    flow_in_python,
    tensors_in_pytorch,
):
    counts.run(check.__name__, check)
sys.exit(counts.finish())
