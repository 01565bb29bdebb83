"""Checks what the manual says of the elements against the plugin."""

import difflib
import os
import random
import re
import shlex
import subprocess

from cases import FULL, fail_on
from pages import ROOT

GALLERY_ROW = re.compile(r"\| !\[.*?\]\(images/gallery/(\S+?)\) \|.*`([^`]+)` \|")
# Of 255. Devices differ by a code here and there, which a threshold or an encoder makes more of.
MEAN_DIFFERENCE = 2


def bad_fragments(page, sandbox):
    """Pieces of launch lines in the prose must name real elements, properties and values."""
    for line, text in page.spans():
        if re.match(r"(cl[a-z]+|tee) (!|[\w:-]+=)", text):
            chains = [text, *re.findall(r"filters=[\"'](.*)[\"']", text)]
            for chain in chains:
                words = shlex.join(shlex.split(chain))
                status, output, _ = sandbox.run(
                    f"GST_CL_TEST_PARSE_ONLY=1 gst-launch-1.0 -q fakesrc ! {words} ! fakesink"
                )
                if status:
                    yield f"{page.name}:{line}: {chain}: {output.strip()}"


class Catalog:
    def __init__(self, manual, environment):
        self.pages = {page.name: page for page in manual}
        self.sandbox = environment.new_sandbox()
        self.reference = subprocess.check_output(
            environment.build / "tests/docs/reference"
        ).decode()
        self.elements = re.findall(r"^## (\w+)$", self.reference, re.MULTILINE)
        rows = (GALLERY_ROW.fullmatch(line) for _, line in self.pages["docs/gallery.md"].prose)
        self.gallery = dict(row.groups() for row in rows if row)

    def check_reference(self):
        written = (ROOT / "docs/reference.md").read_text("utf-8")
        if written != self.reference:
            changes = difflib.unified_diff(
                written.split("\n"), self.reference.split("\n"), n=0, lineterm=""
            )
            fail_on([*changes, "Run: build/tests/docs/reference > docs/reference.md"])

    def missing_elements(self):
        listed = {text for _, text in self.pages["docs/elements.md"].spans()}
        shown = {name.split(".")[0]: fragment.split() for name, fragment in self.gallery.items()}
        for element in self.elements:
            if element not in shown.get(element, ()):
                yield f"docs/gallery.md has no picture and fragment for {element}"
            if element not in listed:
                yield f"docs/elements.md does not list {element}"

    def missing_formats(self):
        formats = re.search(r"in the formats (.*)\.", self.reference)[1].split(", ")
        table = (ROOT / "docs/elements.md").read_text("utf-8").split("## Formats")[1].split("##")[0]
        listed = re.findall(r"\w+", table)
        for name in sorted(set(formats) - set(listed)):
            yield f"docs/elements.md does not list {name}"
        if f"{len(formats)} raw formats" not in (ROOT / "README.md").read_text("utf-8"):
            yield f"README.md does not say {len(formats)} raw formats"

    def _decode(self, path):
        status, output, _ = self.sandbox.run(
            f"gst-launch-1.0 filesrc location={path} ! decodebin ! videoconvert"
            " ! video/x-raw,format=RGB ! filesink location=pixels"
        )
        fail_on([output] if status else [])
        return (self.sandbox.folder / "pixels").read_bytes()

    def check_pictures(self):
        """Draws all the gallery's pictures again, or one that the seed chooses."""
        seed = os.environ.get("GST_CL_TEST_SEED", "1")
        chooser = random.Random(None if seed == "random" else seed)
        names = list(self.gallery) if FULL else chooser.sample(sorted(self.gallery), 1)
        status, output, log = self.sandbox.run(
            f"docs/gallery/draw.py --output new {' '.join(names)}"
        )
        fail_on([output] if status else [line for line in log if not line.startswith("ok ")])
        for name in names:
            old, new = self._decode(f"docs/images/gallery/{name}"), self._decode(f"new/{name}")
            difference = sum(abs(a - b) for a, b in zip(old, new)) / len(old)
            if len(old) != len(new) or difference > MEAN_DIFFERENCE:
                fail_on([f"{name} is off by {difference:.1f} codes. Run docs/gallery/draw.py."])
        return "all" if FULL else names[0]
