"""Checks that the manual's links lead somewhere, and that the README leads to every page."""

import os
import re

from pages import ROOT


def targets(page):
    """(line number, path from the root, anchor) of each link within the project."""
    for line, target in page.links():
        if not re.match(r"\w+:", target):
            path, _, anchor = target.partition("#")
            path = os.path.join(os.path.dirname(page.name), path) if path else page.name
            yield line, os.path.normpath(path), anchor


def broken(manual, pages):
    anchors = {page.name: page.anchors() for page in manual}
    for page in pages:
        for line, path, anchor in targets(page):
            if path not in anchors and not (ROOT / path).exists():
                yield f"{page.name}:{line}: there is no {path}"
            elif anchor and anchor not in anchors.get(path, ()):
                yield f"{page.name}:{line}: {path} has no heading #{anchor}"


def unlisted(readme, pages):
    rows = {line for line, text in readme.prose if text.startswith("|")}
    listed = {path for line, path, _ in targets(readme) if line in rows}
    for page in pages:
        if page is not readme and page.name not in listed:
            yield f"{page.name} is not in the README's table of pages"


def unused_pictures(pages):
    shown = {path for page in pages for _, path, _ in targets(page)}
    for picture in sorted((ROOT / "docs/images").rglob("*.*")):
        if str(picture.relative_to(ROOT)) not in shown:
            yield f"no page shows {picture.relative_to(ROOT)}"
