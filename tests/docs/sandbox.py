"""A scratch folder that looks like a built checkout with a few clips, and a shell in it."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from cases import FULL, Failure
from pages import ROOT

TIMEOUT_SECONDS = 3000 if FULL else 300
# They change the machine or reach another one.
REFUSED = ["apt", "apt-get", "curl", "docker", "rsync", "sbatch", "scp", "srun", "ssh", "sudo"]

PICTURE = "videotestsrc num-buffers=10 horizontal-speed=2 ! video/x-raw,width=160,height=120"
MOVIE = (
    f"{PICTURE},format=I420 ! x264enc speed-preset=ultrafast ! mux. "
    "audiotestsrc num-buffers=14 ! audioconvert ! avenc_aac ! mux."
)
HDR = f"{PICTURE},format=I420_10LE,colorimetry=bt2100-pq ! x264enc speed-preset=ultrafast"
CLIPS = {
    "in.mov": f"{MOVIE} qtmux name=mux",
    "in.mp4": f"{MOVIE} mp4mux name=mux",
    "my-clip.mp4": f"{MOVIE} mp4mux name=mux",
    "hdr.mkv": f"{HDR} ! matroskamux",
}


def write_script(path, text):
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


class Environment:
    """What all pages share: the programs on PATH, the environment and the clips."""

    def __init__(self, folder, build, monitor):
        self.folder, self.build = folder, build
        self.env = dict(os.environ, GST_PLUGIN_PATH=str(build / "elements"), GST_CL_CACHE="off")
        # The manual also tells how to run this test, which then starts with our stand-in on PATH.
        self.launcher = self.env.setdefault("GST_CL_TEST_LAUNCHER", shutil.which("gst-launch-1.0"))
        for name in "GST_PLUGIN_PATH_1_0", "DISPLAY", "WAYLAND_DISPLAY", "MALLOC_PERTURB_":
            self.env.pop(name, None)
        self.env.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # the driver's
        self.env["GST_REGISTRY"] = str(build / "tests/docs/registry.bin")
        self.missing_clips = [name for name in CLIPS if not self._make_clip(name)]
        self._make_programs(monitor)
        self.env.update(
            PATH=f"{folder / 'bin'}:{self.env['PATH']}",
            GIT_ALLOW_PROTOCOL="file",
            PYTHONDONTWRITEBYTECODE="1",
        )

    def _make_clip(self, name):
        (self.folder / "clips").mkdir(exist_ok=True)
        words = [self.launcher, *CLIPS[name].split(), "!", "filesink", f"location={name}"]
        result = subprocess.run(
            words,
            cwd=self.folder / "clips",
            env=self.env,
            capture_output=True,
            check=False,
            timeout=TIMEOUT_SECONDS,
        )
        if result.returncode and not any(e in result.stderr for e in (b"x264enc", b"avenc_aac")):
            raise Failure(f"cannot make {name}: {result.stderr.decode()}")
        return result.returncode == 0

    def _make_programs(self, monitor):
        programs = self.folder / "bin"
        programs.mkdir()
        for path in sorted(self.build.rglob("gst-cl-*")):
            if path.is_file() and os.access(path, os.X_OK) and not (programs / path.name).exists():
                (programs / path.name).symlink_to(path)
        for name in REFUSED:
            write_script(programs / name, f"echo 'The test runs no {name}.' >&2; exit 1")
        # A value out of range is only a warning to the launcher.
        write_script(
            programs / "gst-launch-1.0",
            'export GST_TRACERS="${GST_TRACERS:+$GST_TRACERS;}monitor" G_DEBUG=fatal-warnings\n'
            f"exec {shlex.quote(self.launcher)} --gst-plugin-load={shlex.quote(str(monitor))}"
            ' --no-fault "$@"',
        )

    def new_sandbox(self):
        return Sandbox(self, Path(tempfile.mkdtemp(dir=self.folder)))


class Sandbox:
    """One page's folder. Each script starts in the folder and environment that the last left."""

    def __init__(self, environment, folder):
        self.environment = environment
        self.folder = folder / "gst-opencl"
        self.state, self.log, self.output = folder / "state", folder / "log", folder / "output"
        self.env = dict(environment.env, HOME=str(folder), GST_CL_TEST_MONITOR_LOG=str(self.log))
        self.state.touch()
        shutil.copytree(environment.folder / "clips", self.folder)
        for name in "docs", "examples", "bench":
            shutil.copytree(ROOT / name, self.folder / name)
        (self.folder / "tests").mkdir()
        (self.folder / "tests/docs").symlink_to(ROOT / "tests/docs")
        (self.folder / "build").mkdir()
        for path in environment.build.iterdir():
            if path.is_dir() and path.name != "demo":
                (self.folder / "build" / path.name).symlink_to(path)
        write_script(
            self.folder / "run",
            f"source {shlex.quote(str(ROOT / 'run'))}\n"
            f"root={shlex.quote(str(self.folder))}\n"
            "prepare() { :; } # all is installed and built\n"
            'run_tests() { die "the tests do not run themselves."; }\n'
            'main "$@"',
        )

    def run(self, script):
        """Returns the exit status, the output, and the lines that monitor.c wrote."""
        state = shlex.quote(str(self.state))
        keep = f'{{ export -p; declare -f; printf "cd %q\\n" "$PWD"; }} > {state}'
        whole = f"source {state}; trap {shlex.quote(keep)} EXIT; set -e -o pipefail\n{script}"
        self.log.write_text("")
        with self.output.open("wb") as output:
            shell = subprocess.Popen(
                ["bash", "-c", whole],
                cwd=self.folder,
                env=self.env,
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            shell.wait(TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure(f"it did not end:\n{self.output.read_text('utf-8', 'replace')}") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        text = self.output.read_text("utf-8", "replace")
        return shell.returncode, text, self.log.read_text("utf-8", "replace").splitlines()
