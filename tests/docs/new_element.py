"""Follows docs/new-element.md in a copy of the sources, and builds the plugin with its element."""

import re
import shlex
import shutil
import subprocess

from cases import FULL, Failure
from commands import PageRunner
from pages import ROOT

PAGE = "docs/new-element.md"
PLUGIN = "elements/plugin/libgstopencl.so"


def apply_diff(text, folder):
    for name, hunk in re.findall(r"^--- (\S+)\n((?:[ +].*\n)+)", text, re.MULTILINE):
        lines = hunk.splitlines()
        old = "".join(f"\n{line[1:]}" for line in lines if line[0] == " ")
        source = (folder / name).read_text("utf-8")
        if source.count(f"{old}\n") != 1:
            raise Failure(f"{name} does not have this once: {old}")
        new = "".join(f"\n{line[1:]}" for line in lines)
        (folder / name).write_text(source.replace(f"{old}\n", f"{new}\n"), "utf-8")


class NewElementRunner(PageRunner):
    def __init__(self, page, environment):
        super().__init__(page, environment)
        shutil.rmtree(self.sandbox.folder / "build")
        shutil.copytree(ROOT / "elements", self.sandbox.folder / "elements")

    def run(self, block):
        if "run by tests/docs/new_element.py" not in block.notes:
            return super().run(block)
        for other in self.page.blocks:
            if other.language == "diff":
                apply_diff(other.text, self.sandbox.folder)
        script = self.whole_build(block) if FULL else self.short_build()
        self.check_result(block, *self.sandbox.run(script))
        return None if FULL else "linked with the objects that are already built"

    def whole_build(self, block):
        for path in ROOT.iterdir():
            if not (path.name.startswith("build") or (self.sandbox.folder / path.name).exists()):
                (self.sandbox.folder / path.name).symlink_to(path)
        return f"meson setup build -Dwerror=true -Dtests=disabled\n{block.text}"

    def short_build(self):
        """The build's own commands, for the few files that matter. All of them take a minute."""
        build, sources = self.environment.build, self.sandbox.folder / "elements"
        output = self.sandbox.folder / "build/elements"
        output.mkdir(parents=True)
        listing = subprocess.run(
            ["ninja", "-t", "commands", PLUGIN], cwd=build, capture_output=True, check=True
        )
        commands = [shlex.split(line) for line in listing.stdout.decode().splitlines()]
        like_gamma = next(words for words in commands if words[-1].endswith("/gamma.c"))
        compiler = [*like_gamma[: like_gamma.index("-MD")], "-Werror", f"-I{output}", "-c"]
        compiler += ["-iquote", self.sandbox.folder]
        linker = next(w for w in commands if "-shared" in w and "--whole-archive" in "".join(w))
        linker = [word for word in linker if not re.search("whole-archive|-soname", word)]
        objects = {
            name: f"{output}/{number}.o"
            for number, name in enumerate(["plugin/plugin.c", "register.c", "colour/posterize.c"])
        }
        at = linker.index("-o") + 1
        linker[at : at + 1] = [f"{output}/libgstopencl.so", *objects.values()]
        steps = [
            ["cd", build],
            [ROOT / "opencl/embed.py", sources / "colour/posterize.cl", output / "posterize.cl.h"],
            *([*compiler, sources / name, "-o", path] for name, path in objects.items()),
            linker,
            ["cd", self.sandbox.folder],
        ]
        return "\n".join(shlex.join(map(str, words)) for words in steps)
