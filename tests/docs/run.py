#!/usr/bin/env python3
"""Tests the manual, as docs/writing-docs.md describes.

Usage: tests/docs/run.py BUILD [PAGE...], where a PAGE is like docs/vision.md.
"""

import shutil
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "harness"))

import commands
import inline_commands
import links
import new_element
import self_test
from cases import Counts, fail_on, require_program
from catalog import Catalog, bad_fragments
from pages import read_manual
from sandbox import Environment


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build, names = Path(sys.argv[1]).resolve(), sys.argv[2:]
    manual = read_manual()
    chosen = [page for page in manual if not names or page.name in names]
    if len(chosen) < len(set(names)):
        sys.exit(f"The pages are {', '.join(page.name for page in manual)}.")

    counts = Counts()
    counts.run("links", lambda: fail_on(links.broken(manual, chosen)))
    counts.run("table of pages", lambda: fail_on(links.unlisted(manual[0], chosen)))
    counts.run(
        "no misplaced command", lambda: fail_on(s for p in chosen for s in commands.misplaced(p))
    )
    if not shutil.which("gst-launch-1.0"):
        counts.run("all commands", lambda: require_program("gst-launch-1.0"))
        return counts.finish()
    with tempfile.TemporaryDirectory(prefix="gst-cl-docs-") as folder:
        environment = Environment(Path(folder), build, build / "tests/docs/libgstmonitor.so")
        sandbox = environment.new_sandbox()
        counts.run(
            "fragments", lambda: fail_on(f for p in chosen for f in bad_fragments(p, sandbox))
        )
        tested = inline_commands.tested_text(manual)
        counts.run("commands in prose", lambda: inline_commands.check(chosen, tested, sandbox))
        if not names or {"docs/gallery.md", "docs/reference.md"} & set(names):
            catalog = Catalog(manual, environment)
            counts.run("reference", catalog.check_reference)
            counts.run("every element", lambda: fail_on(catalog.missing_elements()))
            counts.run("every format", lambda: fail_on(catalog.missing_formats()))
            counts.run("gallery", catalog.check_pictures)
        if not names:
            counts.run("no unused picture", lambda: fail_on(links.unused_pictures(manual)))
            counts.run("self-test", lambda: fail_on(self_test.undetected(environment, sandbox)))
        for page in chosen:
            runner = (
                new_element.NewElementRunner
                if page.name == new_element.PAGE
                else commands.PageRunner
            )
            for name, check in runner(page, environment).cases():
                counts.run(name, check)
    return counts.finish()


if __name__ == "__main__":
    sys.exit(main())
