#!/usr/bin/env python3
"""Tests the manual, as docs/writing-docs.md describes.

Usage: tests/docs/run.py BUILD [PAGE...], where a PAGE is like docs/vision.md.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "harness"))

import commands
import new_element
import links
import inline_commands
import self_test
from cases import Counts, refuse
from catalog import Catalog, bad_fragments
from sandbox import Workshop
from pages import read_manual

SKIPPED = 77


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if os.environ.get("GST_CL_TEST_SMALL", "0") not in ("", "0"):
        print("Skipped: the manual's frames are too large for a simulated device.")
        return SKIPPED
    if not shutil.which("gst-launch-1.0"):
        print("Skipped: there is no gst-launch-1.0.")
        return SKIPPED
    build, names = Path(sys.argv[1]).resolve(), sys.argv[2:]
    manual = read_manual()
    chosen = [page for page in manual if not names or page.name in names]
    if len(chosen) < len(set(names)):
        sys.exit(f"The pages are {', '.join(page.name for page in manual)}.")

    counts = Counts()
    counts.run("links", lambda: refuse(links.broken(manual, chosen)))
    counts.run("table of pages", lambda: refuse(links.unlisted(manual[0], chosen)))
    counts.run("no stray command", lambda: refuse(s for p in chosen for s in commands.strays(p)))
    with tempfile.TemporaryDirectory(prefix="gst-cl-docs-") as folder:
        workshop = Workshop(Path(folder), build, build / "tests/docs/libgstaudience.so")
        desk = workshop.new_desk()
        counts.run("fragments", lambda: refuse(f for p in chosen for f in bad_fragments(p, desk)))
        tested = inline_commands.tested_text(manual)
        counts.run(
            "commands in prose",
            lambda: refuse(m for p in chosen for m in inline_commands.untested(p, tested, desk)),
        )
        if not names or {"docs/gallery.md", "docs/reference.md"} & set(names):
            catalog = Catalog(manual, workshop)
            counts.run("reference", catalog.check_reference)
            counts.run("every element", lambda: refuse(catalog.missing_elements()))
            counts.run("every format", lambda: refuse(catalog.missing_formats()))
            counts.run("gallery", catalog.check_pictures)
        if not names:
            counts.run("no unused picture", lambda: refuse(links.unused_pictures(manual)))
            counts.run("mistakes are found", lambda: refuse(self_test.missed(workshop, desk)))
        for page in chosen:
            reader = new_element.ElementReader if page.name == new_element.PAGE else commands.Reader
            for name, check in reader(page, workshop).cases():
                counts.run(name, check)
    return counts.finish()


if __name__ == "__main__":
    sys.exit(main())
