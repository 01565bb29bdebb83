"""Servers of the tests' own, on loopback, and the clips that they are given."""

import contextlib
import http.client
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote, urlsplit

from cases import Failure, expect

# Only a failure waits this long, so it allows for a compiler on a loaded machine.
PATIENCE_S = 600
WIDTH, HEIGHT, RATE, FRAMES = 160, 120, 10, 40
LUMA = 100
CONNECTED, LISTENING = "01", "0A"  # as /proc/net/tcp has them


def wait_for(what, check):
    """Returns the first true value of check()."""
    deadline, pause = time.monotonic() + PATIENCE_S, 0.02
    while not (value := check()):
        if time.monotonic() > deadline:
            raise Failure(f"waited in vain for {what}")
        time.sleep(pause := min(1.5 * pause, 0.5))
    return value


def expect_in(part, whole):
    if part not in whole:
        raise Failure(f"wanted {part!r} in {whole!r}")


def expect_near(found, wanted, tolerance):
    if not abs(found - wanted) <= tolerance:
        raise Failure(f"wanted {wanted} within {tolerance}, found {found}")


def is_alive(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def ffmpeg(*words, data=None):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, words)]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def clip_luma(frame):
    return LUMA + 2 * frame


def make_clip(path):
    """Each frame is one grey, which tells its number."""
    pixels = WIDTH * HEIGHT
    frames = b"".join(bytes([clip_luma(i)] * pixels + [128] * (pixels // 2)) for i in range(FRAMES))
    shape = f"-f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT} -r {RATE} -i - -c:v libx264"
    ffmpeg(*shape.split(), "-preset", "ultrafast", "-crf", "1", path, data=frames)


def read_lumas(data):
    """The luma of each frame of a video or a picture, in limited range."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        reduce = "scale=2:2:out_range=tv,format=yuv420p"
        return list(ffmpeg("-i", file.name, "-vf", reduce, "-f", "rawvideo", "-")[::6])


def gamma_of(luma, gamma):
    return 16 + 219 * ((luma - 16) / 219) ** (1 / gamma)


class Rig:
    """What one case has: a folder, and the servers that are stopped after it."""

    def __init__(self, program, clip, folder):
        self.program, self.clip, self.folder = program, clip, folder
        # It has every character that a launch line gives a meaning.
        self.data = folder / "my 'data' ! \"é\" \\ %d"
        self.environment = os.environ | {"XDG_RUNTIME_DIR": str(folder)}
        self.servers = []

    def start(self, *options, **variables):
        self.servers.append(Server(self, options, variables))
        return self.servers[-1]

    def refuse(self, *options):
        """Returns the message of a server that must not start."""
        command = [self.program, "--port", "0", *options, self.data]
        run = subprocess.run(
            command, env=self.environment, capture_output=True, timeout=PATIENCE_S, check=False
        )
        expect((run.returncode in (1, 2), run.stdout), (True, b""))
        return run.stderr.decode()

    def launcher(self, script):
        """The options for a launcher that runs this shell script, with the job as "$@"."""
        return "--launcher", shlex.join(["sh", "-c", script, str(self.folder)])

    def gate(self):
        """The options for a launcher that holds each job until open_gate(), or end_held()."""
        return self.launcher(
            'echo $$ >> "$0/held"; until [ -e "$0/open" ]; do sleep 0.1; done; exec "$@"'
        )

    def held(self, count):
        """The processes of all the jobs that have come to the gate, once there are that many."""
        path = self.folder / "held"
        wait_for(
            "jobs at the gate", lambda: path.exists() and len(path.read_text().split()) >= count
        )
        return list(map(int, path.read_text().split()))

    def open_gate(self):
        (self.folder / "open").touch()

    def list(self, subfolder):
        return sorted(os.listdir(self.data / subfolder))

    def finish(self):
        for server in self.servers:
            if server.process.returncode is None:
                server.stop()

    def abandon(self):
        for server in self.servers:
            server.process.kill()
            server.process.wait()


class Server:
    def __init__(self, rig, options, variables):
        self.rig = rig
        self.process = subprocess.Popen(
            [rig.program, "--port", "0", *options, rig.data],
            env=rig.environment | {"G_DEBUG": "fatal-warnings"} | variables,
            stdout=subprocess.PIPE,
            stderr=sys.stdout,
        )
        self.url = self.process.stdout.readline().decode().strip()
        if not self.url:
            raise Failure("the server did not start")
        self.port, self.prefix = urlsplit(self.url).port, urlsplit(self.url).path

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        expect(self.process.wait(PATIENCE_S), -number if number == signal.SIGKILL else 0)

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def send(self, method, path, body=None, headers=None):
        """Returns the response and its body. A path with no leading slash is in the API."""
        with contextlib.closing(self.connect()) as connection:
            whole = path if path.startswith("/") else f"{self.prefix}api/{path}"
            data = json.dumps(body) if isinstance(body, (dict, list)) else body
            connection.request(method, whole, data, headers or {})
            response = connection.getresponse()
            return response, response.read()

    def call(self, method, path, body=None, status=200, headers=None):
        response, data = self.send(method, path, body, headers)
        if response.status != status:
            raise Failure(f"{method} {path} {body!r:.200} gave {response.status}: {data[:500]}")
        return (
            json.loads(data) if response.getheader("Content-Type") == "application/json" else data
        )

    def refuse(self, method, path, body, status, cause, headers=None):
        expect_in(cause, self.call(method, path, body, status, headers)["error"])

    def begin_upload(self, name, size, **headers):
        """Returns a connection on which only the headers have been sent."""
        connection = self.connect()
        connection.putrequest("PUT", f"{self.prefix}api/files/{name}")
        for header in ({"Content-Length": size} | headers).items():
            connection.putheader(*header)
        connection.endheaders()
        return connection

    def upload(self, name="clip.mp4", data=None):
        body = self.rig.clip.read_bytes() if data is None else data
        return self.call("PUT", f"files/{quote(name, safe='')}", body, 201)["id"]

    def add_job(self, video, **settings):
        return self.call("POST", "jobs", {"video": video, **settings}, 201)["id"]

    def states(self):
        """Of all jobs, oldest first."""
        return [job["state"] for job in reversed(self.call("GET", "jobs"))]

    def wait_for_end(self, number, state="done"):
        path = f"jobs/{number}"
        wait_for(path, lambda: self.call("GET", path)["state"] not in ("queued", "running"))
        job = self.call("GET", path)
        if job["state"] != state:
            raise Failure(f"wanted {state}, found {job}")
        return job

    def list_sockets(self):
        """The local address, state and unread bytes of each socket on the server's port."""
        tables = self.read_proc("net/tcp") + self.read_proc("net/tcp6")
        rows = [line.split() for line in tables.splitlines()]
        ours = [row for row in rows if row[1].endswith(f":{self.port:04X}")]
        return [(row[1], row[3], int(row[4].partition(":")[2], 16)) for row in ours]

    @contextlib.contextmanager
    def paused_for(self, requests):
        """Holds the server still until that many requests wait for it."""

        def count():
            return sum(
                state == CONNECTED and unread > 0 for _, state, unread in self.list_sockets()
            )

        self.process.send_signal(signal.SIGSTOP)
        yield
        wait_for("the requests", lambda: count() >= requests)
        self.process.send_signal(signal.SIGCONT)

    def has_children(self):
        for path in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if int(path.read_bytes().rpartition(b") ")[2].split()[1]) == self.process.pid:
                    return True
        return False

    def read_proc(self, name):
        return Path(f"/proc/{self.process.pid}/{name}").read_text()
