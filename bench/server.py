#!/usr/bin/env python3
"""Measures gst-cl-server: a still after a slider's move, memory in an upload, and a long job list."""

import argparse
import contextlib
import http.client
import json
import re
import sqlite3
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from itertools import repeat
from pathlib import Path
from urllib.parse import urlsplit

BUILT = Path(__file__).resolve().parent.parent / "build/tools/server/gst-cl-server"
ROUNDS = 15
JOBS = 10000
MEGABYTE = 10**6
# The still is late in a long group of pictures, with noise, which is a decoder's hard case.
CLIP = "testsrc2=size=1920x1080:rate=25:duration=4,noise=alls=8:allf=t"
STILL_TIME = 3.5


class Server:
    def __init__(self, program: Path, folder: Path) -> None:
        self.folder = folder
        self.process = subprocess.Popen([program, "--port", "0", folder], stdout=subprocess.PIPE)
        assert self.process.stdout
        self.url = urlsplit(self.process.stdout.readline().decode().strip())

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()

    def call(self, method: str, path: str, body: bytes = b"", copies: int = 1) -> bytes:
        headers = {"Content-Length": str(len(body) * copies)}
        with contextlib.closing(http.client.HTTPConnection(self.url.netloc)) as connection:
            connection.request(method, f"{self.url.path}api/{path}", repeat(body, copies), headers)
            response = connection.getresponse()
            if response.status >= 400:
                raise SystemExit(f"{method} {path}: {response.read().decode()}")
            return response.read()

    def read_peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / MEGABYTE

    def read_cpu_ms(self) -> float:
        """The server's own and that of its ended processes. Linux counts in hundredths."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(") ")[2].split()
        return 10 * sum(map(int, fields[11:15]))


def print_row(name: str, result: str) -> None:
    print(f"| {name} | {result} |", flush=True)


def time_row(name: str, server: Server, action: Callable[[int], object]) -> None:
    """The first round is not counted: it compiles."""
    action(0)
    times, cpu_ms = [], server.read_cpu_ms()
    for i in range(1, ROUNDS + 1):
        began = time.perf_counter()
        action(i)
        times.append(1000 * (time.perf_counter() - began))
    cpu_ms = (server.read_cpu_ms() - cpu_ms) / ROUNDS
    spread = f"{min(times):.0f} to {max(times):.0f}"
    print_row(name, f"{statistics.median(times):.0f} ms ({spread}), {cpu_ms:.0f} ms of CPU")


def measure_stills(server: Server, options: argparse.Namespace) -> None:
    clip = server.folder.with_name("clip.mp4")
    encode = ["-c:v", "libx264", "-preset", "ultrafast", "-crf", "28", str(clip)]
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", CLIP, *encode], check=True)
    video = json.loads(server.call("PUT", "files/clip.mp4", clip.read_bytes()))["id"]
    chain = json.loads(server.call("GET", "catalog"))["presets"][0]

    def ask(start: float, gamma: float) -> None:
        filters = [*chain["filters"], {"element": "clgamma", "gamma": gamma}]
        settings = {"video": video, "start": start, "filters": filters}
        server.call("POST", "still", json.dumps(settings).encode())

    name = f"A 1080p still through `{chain['name']}` and `clgamma`, after a slider's move"
    time_row(name, server, lambda i: ask(STILL_TIME, 1.1 + i / 100))
    time_row("The same at a new time", server, lambda i: ask(STILL_TIME - (i + 1) / 25, 1.1))


def measure_upload(server: Server, options: argparse.Namespace) -> None:
    block = bytes(MEGABYTE)
    server.call("PUT", "files/small.cube", block)
    before, began, waits = server.read_peak_megabytes(), time.perf_counter(), [0.0]
    copies = round(1000 * options.gigabytes)
    upload = threading.Thread(target=server.call, args=("PUT", "files/large.cube", block, copies))
    upload.start()
    while upload.is_alive():
        asked = time.perf_counter()
        server.call("GET", "jobs")
        waits.append(1000 * (time.perf_counter() - asked))
        upload.join(0.2)
    seconds, file = time.perf_counter() - began, json.loads(server.call("GET", "files"))[0]
    name = f"an upload of {file['size'] / 1e9:g} GB"
    print_row(f"Peak memory before and after {name}",
              f"{before:.1f} MB, {server.read_peak_megabytes():.1f} MB")  # fmt: skip
    print_row("Its speed", f"{file['size'] / MEGABYTE / seconds:.0f} MB/s")
    print_row("The job list meanwhile", f"{statistics.median(waits):.0f} ms (to {max(waits):.0f})")
    server.call("DELETE", f"files/{file['id']}")


def measure_list(server: Server, options: argparse.Namespace) -> None:
    settings = {"filters": [{"element": "clgamma", "gamma": 1.2}] * 3, "quality": 75}
    result = {"width": 1920, "height": 1080, "codec": "h264", "frames": 9000, "duration": 360}
    with contextlib.closing(sqlite3.connect(server.folder / "server.db")) as database, database:
        file = database.execute("INSERT INTO files (kind, name, size) VALUES ('video', 'a.mp4', 1)")
        database.executemany(
            "INSERT INTO jobs (video, settings, state, device, result) VALUES (?, ?, 'done', '0', ?)",
            [(file.lastrowid, json.dumps(settings), json.dumps(result))] * JOBS,
        )
    for name, query in [
        (f"The newest 100 of {JOBS:,} jobs", ""),
        ("Those of them that failed, which are none", "?state=failed"),
        ("All of them in one answer", f"?limit={JOBS}"),
    ]:
        time_row(name, server, make_getter(server, f"jobs{query}"))


def make_getter(server: Server, path: str) -> Callable[[int], bytes]:
    return lambda _: server.call("GET", path)


SECTIONS = {"stills": measure_stills, "upload": measure_upload, "list": measure_list}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SECTIONS, help="run one section")
    parser.add_argument(
        "--program", type=Path, default=BUILT, help="the server (the one in build/)"
    )
    parser.add_argument("--gigabytes", type=float, default=5, help="the upload's size (5)")
    options = parser.parse_args()
    if not options.program.exists():
        raise SystemExit(f"{options.program} is not there. ./run serve builds it.")

    print(f"| | Median and range of {ROUNDS} |\n|---|--:|")
    for name in [options.only] if options.only else SECTIONS:
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.closing(Server(options.program, Path(folder, "data"))) as server,
        ):
            SECTIONS[name](server, options)


if __name__ == "__main__":
    main()
