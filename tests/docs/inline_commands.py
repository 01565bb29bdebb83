"""Checks the commands that stand in a page's prose, where they cannot be run."""

import re
import shlex

from cases import Skip, fail_on
from commands import COMMAND
from pages import ROOT

DESCRIBES_ITSELF = r"\./run|gst-cl-[a-z]+|gst-(launch|inspect)-1\.0"
OPTIONAL_PROGRAMS = ["gst-cl-preview", "gst-cl-server"]


def tested_text(manual):
    """The manual's commands, and the scripts among the tests."""
    blocks = [block.text for page in manual for block in page.blocks if block.language == "sh"]
    files = [path for path in [*ROOT.glob("tests/**/*"), ROOT / ".ci/run"] if path.is_file()]
    scripts = [text for path in files if (text := path.read_bytes()).startswith(b"#!")]
    return "\n".join([*blocks, *(script.decode() for script in scripts)]).replace("\\\n", " ")


def untested(page, tested, sandbox, absent):
    """A command must be one that is run elsewhere, or use only words of its program's help.

    An optional program that was not built goes into the set absent.
    """
    for line, text in page.spans():
        if not (COMMAND.match(text) and " " in text):
            continue
        command = re.sub(r" (\[|[A-Z]{2}|…).*", "", text)  # up to the first placeholder
        program, *words = shlex.split(command.removeprefix("sudo "))
        # A test may name a folder by its whole path.
        if re.search(r"\W? +(\S*/)?".join(map(re.escape, [program, *words])) + r"(?!\w)", tested):
            continue
        if program == ".ci/run" and all(f"step_{word}()" in tested for word in words):
            continue
        if re.fullmatch(DESCRIBES_ITSELF, program) and "!" not in words:
            status, output, _ = sandbox.run(f"{program} --help")
            if status and program in OPTIONAL_PROGRAMS:
                absent.add(program)
                continue
            if words[:1] == ["bench"]:
                output += sandbox.run(f"{program} bench --help")[1]
            if not status and {w.split("=")[0] for w in words} <= set(
                re.findall(r"[\w-]+", output)
            ):
                continue
        yield f"{page.name}:{line}: nothing runs this; put it in a ```sh block: {text}"


def check(pages, tested, sandbox):
    absent = set()
    fail_on(problem for page in pages for problem in untested(page, tested, sandbox, absent))
    if absent:
        raise Skip(f"{', '.join(sorted(absent))} was not built")
