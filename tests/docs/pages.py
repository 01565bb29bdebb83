"""Reads the manual's Markdown: its code blocks, code spans, headings and links."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Block:
    line: int
    language: str  # "" for an indented block or a bare fence
    text: str
    notes: list = field(default_factory=list)  # the HTML comments just before it


class Page:
    def __init__(self, name, text):
        self.name = name  # from the root of the source tree
        self.blocks = []
        self.prose = []  # (line number, text) outside the blocks
        self._read(text.splitlines())

    def _read(self, lines):
        notes, in_list, at = [], False, 0
        while at < len(lines):
            line, start = lines[at], at
            at += 1
            if fence := re.match(r"( *)(`{3,}|~{3,}) *(\S*)", line):
                indent, mark, language = fence.groups()
                while at < len(lines) and not lines[at].strip().startswith(mark):
                    at += 1
                body = [inner.removeprefix(indent) for inner in lines[start + 1 : at]]
                at += 1
            elif line.startswith(" " * (6 if in_list else 4)) and not lines[start - 1].strip():
                while at < len(lines) and lines[at].startswith("    "):
                    at += 1
                language, body = "", [inner[4:] for inner in lines[start:at]]
            else:
                if note := re.fullmatch(r"\s*<!--\s*(.*?)\s*-->\s*", line):
                    notes.append(note[1])
                elif line.strip():
                    notes = []
                    in_list = bool(re.match(r"([-*]|\d+\.) " + ("| " if in_list else ""), line))
                    self.prose.append((at, line))
                continue
            self.blocks.append(Block(start + 1, language, "\n".join(body) + "\n", notes))
            notes = []

    def _find(self, pattern, text):
        for match in re.finditer(pattern, text):
            yield self.prose[text.count("\n", 0, match.start())][0], " ".join(match[1].split())

    def _prose_text(self):
        return "\n".join(line for _, line in self.prose)

    def spans(self):
        """(line number, text) of each piece of code in the prose."""
        return self._find(r"`([^`]+)`", self._prose_text())

    def links(self):
        """(line number, target) of each link and picture."""
        text = re.sub(r"`[^`]+`", lambda span: "\n" * span[0].count("\n"), self._prose_text())
        return self._find(r'(?:\]\(|(?:src|href)=")([^)"\s]+)', text)

    def anchors(self):
        """The names that GitHub and GitLab give to the headings."""
        names = set()
        for _, line in self.prose:
            if heading := re.match(r"#+ (.*)", line):
                title = re.sub(r"\]\([^)]*\)", "", heading[1].strip().lower())
                name = first = re.sub(r"[^\w\- ]", "", title).replace(" ", "-")
                repeats = 0
                while name in names:
                    repeats += 1
                    name = f"{first}-{repeats}"
                names.add(name)
        return names


def read_manual():
    paths = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return [Page(str(path.relative_to(ROOT)), path.read_text("utf-8")) for path in paths]
