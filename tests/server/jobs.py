"""The queue, the stills and the downloads, through the API."""

import contextlib
import http.client
import json
import os
import re
import select
import shlex
import signal
import subprocess
import time
from pathlib import Path

from cases import Failure, expect, require_program
from rig import (
    FRAMES,
    PATIENCE_S,
    RATE,
    clip_luma,
    expect_in,
    expect_near,
    ffmpeg,
    gamma_of,
    is_alive,
    read_lumas,
    wait_for,
)

GAMMA = [{"element": "clgamma", "gamma": 1.5}]
ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/server.md"


def expect_frames(video, numbers, gamma):
    lumas = read_lumas(video)
    expect(len(lumas), len(numbers))
    for luma, number in zip(lumas, numbers):
        expect_near(luma, gamma_of(clip_luma(number), gamma), 2)


def makes_a_result_and_serves_it(rig):
    server = rig.start()
    video = server.upload("My clip.v2.mp4")
    expect([server.call("GET", "files")[0][key] for key in ("width", "height", "duration")],
           [160, 120, FRAMES / RATE])  # fmt: skip
    job = server.wait_for_end(server.add_job(video, filters=GAMMA, start=1, end=3, quality=100))
    expect([job["result"][key] for key in ("frames", "duration", "speed")], [20, 2, 1])
    response, whole = server.send("GET", "jobs/1/result")
    expect_in("''My%20clip.v2-1.mp4", response.getheader("Content-Disposition"))
    expect_frames(whole, range(10, 30), 1.5)

    first = server.call("GET", "jobs/1/key-frames")[0]
    expect(first["time"], 0)
    expect_frames(server.call("GET", f"jobs/1/key-frames/{first['name']}"), [10], 1.5)
    expect_frames(server.call("GET", f"jobs/1/key-frames/input/{first['name']}"), [10], 1)

    data = os.urandom(600000)
    path = f"files/{server.upload('a.png', data)}"
    for wanted, status, part in [
        ("0-0", 206, data[:1]),
        ("5-", 206, data[5:]),
        ("-7", 206, data[-7:]),
        ("100-99999999", 206, data[100:]),
        ("600000-", 416, b""),
        ("0-1,5-6", 200, data),
    ]:
        expect(server.call("GET", path, None, status, {"Range": f"bytes={wanted}"}) == part, True)
    expect(server.send("HEAD", path)[0].getheader("Content-Length"), "600000")

    # A file that cannot be read must not pass for a whole one.
    (rig.data / "uploads/2.png").unlink()
    (rig.data / "uploads/2.png").mkdir()
    (rig.data / "uploads/2.png/entry").touch()
    with contextlib.suppress(http.client.IncompleteRead):
        server.send("GET", path)
        raise Failure("the download did not break off")

    server.refuse("DELETE", f"files/{video}", None, 409, "Job 1 uses")
    server.refuse("POST", "jobs/1/retry", None, 409, '"done"')
    for path in "jobs/1", "files/1", "files/2":
        server.call("DELETE", path)
        server.refuse("DELETE", path, None, 404, "There is no")
    expect([rig.list(name) for name in ("uploads", "results", "scratch")], [[], [], []])

    def count_wakes():
        threads = os.listdir(f"/proc/{server.process.pid}/task")
        return [re.findall(r"switches:.*", server.read_proc(f"task/{t}/status")) for t in threads]

    def sleeps_through_a_second():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a thread has ended
            before = count_wakes()
            time.sleep(1.1)
            return count_wakes() == before
        return False

    wait_for("an idle server", sleeps_through_a_second)
    expect(re.findall(r"libpocl|libnvidia|/dev/dri", server.read_proc("maps")), [])


def stills_follow_time_filters_and_uploads(rig):
    server = rig.start()
    video = server.upload()
    for start, frame, gamma in (1.25, 13, 1.5), (1.25, 13, 0.7), (3, 30, 0.7):
        filters = [{"element": "clgamma", "gamma": gamma}]
        picture = server.call("POST", "still", {"video": video, "start": start, "filters": filters})
        expect_frames(picture, [frame], gamma)
    server.refuse("POST", "still", {"video": video, "start": 100}, 422, 'no frame between "start"')

    # The element's own complaint shows that the path, with all its odd characters, has reached it.
    short = [{"element": "cllut", "location": server.upload("a.cube", b"LUT_3D_SIZE 2\n0 0 0\n")}]
    complaint = server.call("POST", "still", {"video": video, "filters": short}, 422)["error"]
    expect((complaint.partition(" ")[0], " 8" in complaint), ("a.cube:2:", True))
    expect(server.wait_for_end(server.add_job(video, filters=short), "failed")["error"], complaint)
    server.refuse("DELETE", "files/2", None, 409, "Job 1 uses")


def a_still_does_not_depend_on_its_excerpt(rig):
    """The picture of this clip begins a second after its sound."""
    late = rig.folder / "late.mkv"
    ffmpeg("-itsoffset", 1, "-i", rig.clip, "-f", "lavfi", "-i", "sine=d=5", "-c:v", "copy", late)
    server = rig.start()
    video = server.upload(late.name, late.read_bytes()[:-2000])
    expect_frames(server.call("POST", "still", {"video": video, "salvage": True}), [0], 1)

    server.call("POST", "still", {"video": video, "start": 2, "salvage": True})
    server.refuse("POST", "still", {"video": video, "start": 2}, 422, "cut short")


def limits_the_stills_that_wait(rig):
    server = rig.start()
    body = {"video": server.upload()}
    # With no file to read, each fails quickly. The stopped server then finds them all at once.
    (rig.data / "uploads/1.mp4").unlink()
    with contextlib.ExitStack() as stack:
        waiting = [stack.enter_context(contextlib.closing(server.connect())) for _ in range(17)]
        for connection in waiting:
            connection.connect()
        server.call("GET", "jobs")  # by now it has accepted the others
        with server.paused_for(len(waiting)):
            for connection in waiting:
                connection.request("POST", f"{server.prefix}api/still", json.dumps(body).encode())
        (first, *_), _, _ = select.select([c.sock for c in waiting], [], [], PATIENCE_S)
        expect_in(b" 503 ", first.recv(100))


def offers_the_transcoders_presets(rig):
    transcoder = rig.program.parents[1] / "transcode/gst-cl-transcode"
    listing = subprocess.run(
        [transcoder, "--list-presets", "--json"], stdout=subprocess.PIPE, check=True
    )
    theirs = [json.loads(line) for line in listing.stdout.splitlines()]
    server = rig.start("--jobs", "256", *rig.launcher('printf "%s\\n" "$@" >&2; exit 1'))
    video, ours = server.upload(), server.call("GET", "catalog")["presets"]
    expect([preset["name"] for preset in ours], [preset["name"] for preset in theirs])
    expect(len(ours) > 0, True)

    for preset, their_preset in zip(ours, theirs):
        job = server.wait_for_end(server.add_job(video, filters=preset["filters"]), "failed")
        words = job["error"].splitlines()
        chain = words[words.index("--filters") + 1].split(" ! ")
        their_chain = their_preset["filters"].split(" ! ")
        expect([f.split()[0] for f in chain], [f.split()[0] for f in their_chain])
        for mine, their in zip(chain, their_chain):
            name, *values = their.split()
            kind = next(e for e in server.call("GET", "catalog")["elements"] if e["name"] == name)
            defaults = {f"{p['name']}={json.dumps(p['default'])}" for p in kind["properties"]}
            defaults = {re.sub(r'"|\.0$', "", text) for text in defaults}
            expect(set(mine.split()[1:]), set(values) - defaults)


def runs_oldest_first_and_a_crash_loses_one_job(rig):
    server = rig.start(*rig.gate(), "--jobs", "2")
    video = server.upload()
    for count in range(1, 6):
        server.add_job(video, end=0.2)
        rig.held(min(count, 2))
    expect(server.states(), ["running", "running", "queued", "queued", "queued"])

    os.kill(rig.held(2)[0], signal.SIGKILL)
    expect_in("signal", server.wait_for_end(1, "failed")["error"])
    rig.held(3)
    server.call("POST", "jobs/4/cancel")
    expect(server.states(), ["failed", "running", "running", "cancelled", "queued"])

    server.call("POST", "jobs/1/retry")
    server.call("POST", "jobs/2/cancel")
    expect([is_alive(pid) for pid in rig.held(4)], [False, False, True, True])
    expect(server.states(), ["running", "cancelled", "running", "cancelled", "queued"])

    server.call("DELETE", "jobs/3")
    expect(is_alive(rig.held(5)[2]), False)
    rig.open_gate()
    server.wait_for_end(1)
    server.wait_for_end(5)
    expect((rig.list("results"), rig.list("scratch")), (["1", "5"], []))


def runs_unfinished_jobs_again_after_a_kill(rig):
    # The transcoder's first report of progress stops it, with its output half written.
    freeze = rig.launcher(
        'mkfifo "$0/$$"; { read -r line; kill -STOP $$; echo "$line"; echo $$ >> "$0/held"; }'
        ' < "$0/$$" & exec "$@" > "$0/$$"'
    )
    server = rig.start(*freeze)
    video = server.upload()
    jobs = [server.add_job(video, filters=GAMMA, quality=100) for _ in range(2)]
    upload = server.begin_upload("cut.mp4", 1000)
    (pid,) = rig.held(1)
    wait_for("the upload to begin", lambda: any(n.endswith(".mp4") for n in rig.list("scratch")))
    expect(server.states(), ["running", "queued"])
    server.stop(signal.SIGKILL)
    upload.close()
    os.kill(pid, signal.SIGCONT)
    wait_for("the job to end with its server", lambda: not is_alive(pid))

    # An orderly stop is no failure of the job either.
    again = rig.start(*rig.gate())
    expect((again.prefix, rig.list("scratch")), (server.prefix, []))
    pid = rig.held(2)[1]
    again.stop(signal.SIGINT)
    expect(is_alive(pid), False)

    last = rig.start()
    for job in jobs:
        last.wait_for_end(job)
        expect_frames(last.call("GET", f"jobs/{job}/result"), range(FRAMES), 1.5)
    expect((rig.list("uploads"), rig.list("scratch")), (["1.mp4"], []))


def shows_progress_and_notes_while_running(rig):
    lines = [
        {"event": "note", "note": "<b>'one'</b>"},
        {"event": "progress", "fraction": 0.25, "fps": 12.5, "seconds_left": 90},
        {"event": "note", "note": "\udce9\udce8 \\udce9 🎬"},
    ]
    (rig.folder / "lines").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    server = rig.start(*rig.launcher('echo "{Waiting"; cat "$0/lines"; exec sleep 600'))
    server.add_job(server.upload())
    wait_for("the notes", lambda: len(server.call("GET", "jobs/1")["notes"]) == 2)
    job = server.call("GET", "jobs/1")
    expect([job[key] for key in ("progress", "fps", "seconds_left", "notes")],
           [0.25, 12.5, 90, ["<b>'one'</b>", "\ufffd\ufffd \\udce9 🎬"]])  # fmt: skip


def notes_advise_only_settings(rig):
    deep = rig.folder / "deep.mkv"
    ffmpeg("-i", rig.clip, "-frames:v", 2, "-pix_fmt", "yuv420p10le", "-c:v", "ffv1", deep)
    server = rig.start()
    job = server.wait_for_end(server.add_job(server.upload(deep.name, deep.read_bytes())))
    expect(job["notes"], ["Reduced its pixels from yuv420p10le to I420."])


def read_block(heading):
    """The commands under a heading of server.md."""
    return (
        PAGE.read_text("utf-8").partition(f"## {heading}\n")[2].split("```")[1].removeprefix("sh")
    )


def runs_jobs_through_the_manuals_launchers(rig):
    """srun is a stand-in, and each machine is ":", which is GNU parallel's name for this one."""
    require_program("parallel")
    (rig.folder / "srun").write_text('#!/bin/sh\n[ "$1" = --gpus=1 ] && shift && exec "$@"\n')
    (rig.folder / "srun").chmod(0o755)
    variables = {"PATH": f"{rig.folder}:{os.environ['PATH']}", "PARALLEL_HOME": str(rig.folder)}
    commands = read_block("More machines").replace("\\\n", "").strip().splitlines()
    expect(len(commands), 2)
    for command in commands:
        words = shlex.split(re.sub(r"gpu\d", ":", command).replace("/shared/videos", ""))
        server = rig.start(*words[1:], **variables)
        job = server.add_job(server.upload(), filters=[*GAMMA, {"element": "clgamma"}], end=0.3)
        server.wait_for_end(job)
        expect_frames(server.call("GET", f"jobs/{job}/result"), range(3), 1.5)
        server.stop()


def run_serve_starts_it(rig):
    """All is installed and built already."""
    (rig.folder / "build").symlink_to(rig.program.parents[2])
    script = rig.folder / "serve"
    script.write_text(f"""#!/bin/bash
        source {shlex.quote(str(ROOT / "run"))}
        root=$(dirname "$0")
        prepare() {{ [[ ${{packages[*]}} == *libsoup* ]]; }}
        main serve "$@"
        """)
    script.chmod(0o755)
    rig.program = script
    expect(rig.start().call("GET", "jobs"), [])


def follows_the_manuals_curl_commands(rig):
    require_program("curl")
    server = rig.start()
    (rig.folder / "in.mp4").symlink_to(rig.clip)
    run = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", read_block("The API")],
        cwd=rig.folder,
        env={"PATH": os.environ["PATH"], "url": server.url.rstrip("/")},
        capture_output=True,
        timeout=PATIENCE_S,
        check=False,
    )
    if run.returncode:
        raise Failure(str(run))
    expect_near(
        read_lumas((rig.folder / "out.mp4").read_bytes())[0], gamma_of(clip_luma(0), 1.2), 3
    )


CASES = [
    makes_a_result_and_serves_it,
    stills_follow_time_filters_and_uploads,
    a_still_does_not_depend_on_its_excerpt,
    limits_the_stills_that_wait,
    offers_the_transcoders_presets,
    runs_oldest_first_and_a_crash_loses_one_job,
    runs_unfinished_jobs_again_after_a_kill,
    shows_progress_and_notes_while_running,
]
LARGE_CASES = [notes_advise_only_settings]
MANUAL_CASES = [
    runs_jobs_through_the_manuals_launchers,
    run_serve_starts_it,
    follows_the_manuals_curl_commands,
]
