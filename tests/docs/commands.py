"""Runs a page's commands as a reader would. docs/writing-docs.md gives the rules."""

import re
import shlex
import subprocess
from functools import partial

from cases import EXIT_SKIP, FULL, Failure, Skip, fail_on
from pages import ROOT, read_manual

PROGRAMS = (
    r"gst-(?:launch|inspect|play|discoverer)-1\.0|gst-cl-[a-z]+|\.{1,2}/[\w./-]+|\.ci/run"
    r"|(?:build|docs|examples|tests)/[\w./-]+\.(?:py|sh)|meson|ninja|cc|gcc|python3|git|sudo"
    r"|apt|apt-get|dpkg|dpkg-buildpackage|parallel|ssh|sbatch|srun|docker|ffmpeg|ffprobe|export"
)
COMMAND = re.compile(rf"\s*(?:\$ \S|(?:[A-Z_]+=(?:\"[^\"]*\"|\S*) +)*(?:{PROGRAMS})(?: |$))")
FILE_NAME = re.compile(r"(?:#!.*\n)?(?:/\*|//|#) ((?:[\w-]+/)*[\w-]+\.\w+)(?::| \*/|\n)")
NOTE = re.compile(r"run by \S+(: .+)?|slow|needs: .+|fails|prints")
OPTIONAL_ELEMENTS = r"x26[45]enc|avenc_\w+|avdec_\w+|gl\w+|h26[45]parse|interlace"


def split_commands(text):
    """The shell decides where each command ends."""
    command = ""
    for line in text.splitlines(keepends=True):
        if command or (line.strip() and not line.lstrip().startswith("#")):
            command += line
            parse = subprocess.run(
                ["bash", "-n"], input=command.encode(), capture_output=True, check=False
            )
            if not (parse.returncode or parse.stderr or line.endswith("\\\n")):
                yield command
                command = ""
    if command:
        raise Failure(f"this is no whole command: {command}")


def without_comment(command):
    return re.sub(r"\s+# [^\n'\"]*$", "", command.rstrip())


def one_line(text):
    return " ".join(text.replace("\\\n", " ").split())


def misplaced(page):
    """Commands and notes that stand where they would have no effect, and what a merge left."""
    for line, text in page.prose:
        if text.startswith(("<" * 7, ">" * 7)):
            yield f"{page.name}:{line}: a merge is unfinished"
    for block in page.blocks:
        for note in block.notes:
            if not NOTE.fullmatch(note) or (note == "prints") == (block.language == "sh"):
                yield f'{page.name}:{block.line}: the note "{note}" means nothing here'
        if block.language != "sh" and "prints" not in block.notes:
            for line in filter(COMMAND.match, block.text.splitlines()):
                yield f"{page.name}:{block.line}: put this in a ```sh block: {line.strip()}"


def runs_elsewhere(block, command):
    """Returns the test that a note names for this command, having checked that it does."""
    command = one_line(without_comment(command))
    for note in block.notes:
        named = re.fullmatch(r"run by (\S+)(?:: (.+))?", note)
        if not named or not command.startswith(named[2] or ""):
            continue
        test = ROOT / named[1]
        if not re.match(r"(tests|\.ci|debian/tests)/", named[1]) or not test.is_file():
            raise Failure(f"{named[1]} is no test")
        text = test.read_text("utf-8")
        pages_read = [p for p in read_manual() if p.name.removeprefix("docs/") in text]
        blocks = [b.text for p in pages_read for b in p.blocks if b.language == "sh"]
        if command not in one_line("\n".join([text, *blocks])):
            raise Failure(
                f"{named[1]} neither has this command nor reads a page with it: {command}"
            )
        return named[1]
    return None


class PageRunner:
    """Goes down one page."""

    def __init__(self, page, environment):
        self.page, self.environment = page, environment
        self.sandbox = environment.new_sandbox()
        self.output = None  # of the last block, if it ran
        self.skip_reason = None  # why an earlier block, on which later ones may depend, did not run

    def cases(self):
        """(name, check) for each block. Each check must run before the next is asked for."""
        for block in self.page.blocks:
            name = f"{self.page.name}:{block.line}"
            if saved := FILE_NAME.match(block.text):
                path = self.sandbox.folder / saved[1]
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(block.text, "utf-8")
            if block.language == "sh":
                yield name, partial(self.run, block)
            elif "prints" in block.notes:
                yield name, partial(self.compare, block)

    def compare(self, block):
        if self.output is None:
            raise Skip("its command did not run here")
        for line in block.text.splitlines():
            if not re.search(".*".join(map(re.escape, one_line(line).split("…"))), self.output):
                raise Failure(f"the command did not print: {line}\nIt printed: {self.output}")

    def check_needs(self, block):
        for note in block.notes:
            if note.startswith("needs: ") and self.sandbox.run(note.removeprefix("needs: "))[0]:
                raise Skip(f"it {note}")
        for clip in self.environment.missing_clips:
            if clip in block.text:
                self.skip_reason = f"there is no encoder for {clip}"
                raise Skip(self.skip_reason)

    def run(self, block):
        self.output = None
        commands, remarks, sections = [], set(), []
        for command in split_commands(block.text):
            if test := runs_elsewhere(block, command):
                remarks.add(f"{test} runs {'some of it' if commands else 'it'}")
            elif "slow" in block.notes and not FULL:
                remarks.add("slow, so only its options were tried")
                commands.append(f"{without_comment(command)} --help\n")
                sections += filter(str.isalpha, shlex.split(command, comments=True)[1:])
            else:
                commands.append(command)
        if commands:
            self.check_needs(block)
            self.check_result(block, *self.sandbox.run("".join(commands)))
            fail_on(f"--help does not know {word}" for word in sections if word not in self.output)
        return "; ".join(sorted(remarks))

    def check_result(self, block, status, output, log):
        if absent := re.search(f'no element "({OPTIONAL_ELEMENTS})"', output):
            self.skip_reason = f"there is no {absent[1]}"
            raise Skip(self.skip_reason)
        if status == EXIT_SKIP:
            raise Skip("it runs a test that skips")
        problems = [line for line in log if not line.startswith("ok ")]
        if status:
            problems.append(f"the exit status is {status}")
        if "fails" in block.notes:
            problems = [] if status else ["it should have failed"]
        if problems and self.skip_reason:
            raise Skip(f"it failed after a block was skipped because {self.skip_reason}")
        fail_on(problems and [*problems, block.text, output[-3000:]])
        self.output = "\n".join(map(one_line, output.splitlines()))
