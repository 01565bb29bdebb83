#!/usr/bin/env python3
"""Draws the pictures of docs/gallery.md from the fragments beside them, and the README's sheet."""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]
WIDTH, HEIGHT, FRAMES = 320, 180, 12
ROW = re.compile(r"^\| !\[.*?\]\(images/gallery/(\S+?)\) \|.*`([^`]+)` \|$", re.MULTILINE)
ENCODERS = {  # JPEG has full range and the BT.601 matrix
    ".jpg": "video/x-raw,format=Y444,colorimetry=1:4:0:0 ! jpegenc quality=82",
    ".png": "video/x-raw,format=GRAY8 ! pngenc compression-level=9",
}
SHEET = "overview.jpg"
SHEET_ROWS = [
    ["input.jpg", "clsepia.jpg", "clcanny.png", "clretina.jpg"],
    ["clkernel.jpg", "clonoff.jpg", "clopticalflow.jpg", "clfloenc.jpg"],
]


def launch(folder: Path, line: str) -> None:
    words = ["gst-launch-1.0", "-q", *shlex.split(line)]
    if subprocess.run(words, cwd=folder, check=False).returncode:
        sys.exit(f"This failed; is GST_PLUGIN_PATH set?\n{shlex.join(words)}")


def save_last_frame(name: str) -> str:
    return f"videoconvert ! {ENCODERS[Path(name).suffix]} ! multifilesink location=output/{name}"


def draw_sheet(folder: Path) -> None:
    places, tiles = "", ""
    for y, row in enumerate(SHEET_ROWS):
        for x, name in enumerate(row):
            pad = f"sink_{y * len(row) + x}"
            places += f" {pad}::xpos={x * WIDTH} {pad}::ypos={y * HEIGHT}"
            tiles += (
                f" filesrc location=output/{name} ! decodebin ! videoconvert"
                f" ! video/x-raw,format=BGRx ! imagefreeze num-buffers=1 ! sheet.{pad}"
            )
    launch(folder, f"compositor name=sheet {places} ! {save_last_frame(SHEET)} {tiles}")


def main() -> None:
    fragments = dict(ROW.findall((DOCS / "gallery.md").read_text("utf-8")))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="*", help="only these, such as clgamma.jpg")
    parser.add_argument("--output", type=Path, default=DOCS / "images/gallery", metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.pictures) - set(fragments):
        parser.error(f"the gallery has no {', '.join(sorted(unknown))}")

    with tempfile.TemporaryDirectory() as name:
        # Links keep the names of the user's folders out of the launch lines.
        folder = Path(name)
        options.output.mkdir(parents=True, exist_ok=True)
        (folder / "output").symlink_to(options.output.resolve())
        (folder / "examples").symlink_to(DOCS.parent / "examples")
        (folder / "docs").symlink_to(DOCS)
        frames = f"format=BGRx,width={WIDTH},height={HEIGHT}"
        launch(
            folder,
            f"videotestsrc num-buffers={FRAMES} ! video/x-raw,{frames}"
            " ! clkernel location=docs/gallery/scene.cl ! filesink location=scene.raw",
        )
        source = f"filesrc location=scene.raw ! rawvideoparse {frames.lower().replace(',', ' ')}"
        for picture in options.pictures or fragments:
            launch(folder, f"{source} ! {fragments[picture]} ! {save_last_frame(picture)}")
        if not options.pictures:
            draw_sheet(folder)


if __name__ == "__main__":
    main()
