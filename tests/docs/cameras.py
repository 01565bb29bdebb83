#!/usr/bin/env python3
"""Runs the recipe for eight cameras in composing.md, and looks for its boxes in the picture."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent.parent / "harness"))
from cases import Counts, Failure, Skip, expect

ROOT = Path(__file__).resolve().parents[2]
TILE_WIDTH, TILE_HEIGHT, COLUMNS = 160, 120, 3
WIDTH, HEIGHT = COLUMNS * TILE_WIDTH, COLUMNS * TILE_HEIGHT
TIMEOUT_SECONDS = 600
# Debian's Python cannot load a plugin that was built for a newer GStreamer than Debian's.
PROBE = """import gi, sys
gi.require_versions({'Gst': '1.0', 'GstVideo': '1.0'})
from gi.repository import Gst
Gst.init(None)
sys.exit(list(Gst.version()[:2]) != [int(n) for n in sys.argv[1].split('.')[:2]])"""
FROM_128 = bytes(code >= 128 for code in range(256))
FROM_160 = bytes(code >= 160 for code in range(256))


def bounds(mask, tile, scale):
    """Left, top, right and bottom of a tile's set pixels, in a mask that is `scale` times smaller."""
    width, height, stride = TILE_WIDTH // scale, TILE_HEIGHT // scale, WIDTH // scale
    start = tile // COLUMNS * height * stride + tile % COLUMNS * width
    rows = {y: mask[start + y * stride :][:width] for y in range(height)}
    rows = {y: row for y, row in rows.items() if 1 in row}
    if not rows:
        return None
    left, right = min(r.find(1) for r in rows.values()), max(r.rfind(1) for r in rows.values())
    return [scale * side for side in (left, min(rows), right + 1, max(rows) + 1)]


def boxed_tiles(frame):
    """The tiles of an NV12 frame in which red lines closely surround the white ball."""
    white = frame[: WIDTH * HEIGHT].translate(FROM_128)
    red = frame[WIDTH * HEIGHT + 1 :: 2].translate(FROM_160)
    for tile in range(COLUMNS * COLUMNS):
        ball, box = bounds(white, tile, 1), bounds(red, tile, 2)
        if ball and box:
            gaps = [ball[0] - box[0], ball[1] - box[1], box[2] - ball[2], box[3] - ball[3]]
            if all(1 <= gap <= 5 for gap in gaps):
                yield tile


def every_camera_gets_a_box():
    python = Path("/usr/bin/python3")
    probe = [python, "-c", PROBE, sys.argv[1]]
    if not python.exists() or subprocess.run(probe, check=False).returncode:
        raise Skip("it needs Debian's PyGObject and GStreamer")
    page = (ROOT / "docs/composing.md").read_text("utf-8")
    block = re.search(r"<!-- run by tests/docs/cameras.py -->\n```sh\n(.*?)\n```", page, re.DOTALL)
    *setup, command = block[1].splitlines()
    options = f"--tile {TILE_WIDTH} {TILE_HEIGHT} --output 'fdsink sync=false'"
    script = "\n".join([*setup, f"exec {command} {options}"])
    environment = os.environ | {"GST_CL_CACHE": "off", "G_DEBUG": "fatal-warnings"}
    size, seen = WIDTH * HEIGHT * 3 // 2, set()
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            ["bash", "-c", script], cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=errors
        ) as program,
    ):
        timeout = threading.Timer(TIMEOUT_SECONDS, program.kill)
        timeout.start()
        while len(seen) < 8 and len(frame := program.stdout.read(size)) == size:
            seen.update(boxed_tiles(frame))
        program.send_signal(signal.SIGINT)
        while program.stdout.read(size):
            pass
        timeout.cancel()
        errors.seek(0)
        if program.wait():
            raise Failure(f"it ended with {program.returncode}, having boxed {seen}: {errors.read()}")
    expect(seen, set(range(8)))


counts = Counts()
counts.run("every_camera_gets_a_box", every_camera_gets_a_box)
sys.exit(counts.finish())
