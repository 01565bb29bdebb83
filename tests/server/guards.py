"""Each guard refuses what it should, says why, and leaves nothing behind."""

import contextlib
import os
import resource
import shutil
import sqlite3
from pathlib import Path
from urllib.parse import quote, unquote

from cases import expect
from rig import LISTENING, expect_in, wait_for

TABLE = b"LUT_1D_SIZE 2\n0 0 0\n1 1 1\n"


def needs_the_token_and_its_own_host_and_origin(rig):
    server = rig.start("--host", "gpu.example")
    listening = [address for address, state, _ in server.list_sockets() if state == LISTENING]
    expect(listening, [f"0100007F:{server.port:04X}"])

    token = server.prefix.strip("/")
    wrong = token[:-1] + ("1" if token[-1] == "0" else "0")
    for prefix in "", "/", f"/{wrong}", f"/{token[:-1]}", f"/{token}0", f"/x/{token}":
        for method, path in ("GET", "/"), ("GET", "/api/jobs"), ("PUT", "/api/files/a.cube"):
            server.refuse(method, prefix + path, TABLE, 403, "token")
    for host in "other.example", "localhost.other.example", "127.0.0.1.other.example", "", "a, b":
        server.refuse("GET", "jobs", None, 403, "Host", {"Host": host or "192.0.2.1"})
    for origin in "http://other.example", "null", f"http://127.0.0.1:{server.port + 1}":
        server.refuse("PUT", "files/a.cube", TABLE, 403, "Origin", {"Origin": origin})
    for host in "localhost:9000", "[::1]:9000", "GPU.example":
        server.call("GET", "jobs", headers={"Host": host, "Origin": f"http://{host}"})
    expect((rig.list("uploads"), rig.list("scratch")), ([], []))

    response, page = server.send("GET", server.prefix)
    expect_in(b"<title>", page)
    expect_in("default-src 'self'", response.getheader("Content-Security-Policy"))
    expect(server.send("GET", f"/{token}")[0].getheader("Location"), f"{token}/")
    expect([path for path in [rig.data, *rig.data.iterdir()] if path.stat().st_mode & 0o077], [])

    server.stop()
    (rig.data / "token").unlink()
    expect(rig.start().prefix == server.prefix, False)


def takes_only_what_is_on_offer(rig):
    server = rig.start()
    video, table = server.upload(), server.upload("a.cube", TABLE)
    own_file = str(rig.clip)

    def refuse(settings, cause, status=400):
        for path in "jobs", "still":
            server.refuse("POST", path, {"video": video, **settings}, status, cause)

    for name in "clkernel", "clscript", "clcombine", "clsplit", "clswitch", "cltensor", "filesink":
        refuse({"filters": [{"element": name}]}, f'no filter "{name}"')
    for filters, cause in [
        ([{"element": "clgray ! filesink"}], "no filter"),
        ([{"element": "clgamma", "device": "0"}], 'no property "device"'),
        ([{"element": "clgamma", "name": "a"}], 'no property "name"'),
        ([{"element": "clgamma", "gamma=1 ! clgamma gamma": 1}], "no property"),
        ([{"element": "clgamma", "gamma": "1 ! clkernel"}], "cannot be"),
        ([{"element": "clgamma", "gamma": 11}], "from 0.01 to 10"),
        ([{"element": "clgamma", "gamma": [1]}], "cannot be"),
        ([{"element": "clwarp", "matrix": '1" ! filesink location="a'}], "cannot be"),
        ([{"element": "cllut", "location": own_file}], "id of an upload"),
        ([{"element": "cllut", "location": video}], 'Choose one of "lut"'),
        ([{"element": "clgray"}] * 33, "at most 32"),
        (["clgray"], "Write each filter like"),
        ("clgray", "must be a list"),
    ]:
        refuse({"filters": filters}, cause)
    for settings, cause in [
        ({"video": own_file}, "id of an upload"),
        ({"video": table}, 'Choose one of "video"'),
        ({"subtitles": own_file}, "id of an upload"),
        ({"thumbnails": str(rig.folder)}, 'no setting "thumbnails"'),
        ({"size": "--overwrite"}, "1280x720"),
        ({"size": "x721"}, "even numbers"),
        ({"quality": 101}, "0 to 100"),
        ({"start": -1}, "seconds"),
        ({"start": 2, "end": 1}, "after"),
        ({"sdr": None}, "true or false"),
    ]:
        refuse(settings, cause)
    for text in "\udc80\udc81", "\ud800\u0041", "\ud800", "\\\ud83c\udfac":
        refuse({"size": text}, "cannot be")
    endless = b'{"video": 1, "filters": [{"element": "clwarp", "matrix": 1e400}]}'
    server.refuse("POST", "jobs", endless, 400, "cannot be")
    refuse({"video": 99}, "no file 99", 404)

    for body in b"", b"{", b"{'video': 1}", b'{"\xff": 1}', b"[" * 30000 + b"]" * 30000:
        server.refuse("POST", "jobs", body, 400, "not JSON")
    for body in b"null", b"[]", b"1":
        server.refuse("POST", "jobs", body, 400, "id of an upload")
    server.refuse("POST", "jobs", b" " * 65537, 413, "at most 65536")
    server.refuse("POST", "jobs", iter([b"{}"]), 411, "Content-Length")
    server.refuse("GET", "jobs?limit=10001", None, 400, "1 to 10000")
    server.refuse("GET", "jobs?state=" + quote("' OR 1"), None, 400, "must be queued")
    for path in "jobs/1/key-frames/..%2F..%2Ftoken", "files/1x", "jobs/-1":
        server.refuse("GET", path, None, 404, "no such")
    expect(server.states(), [])

    elements = server.call("GET", "catalog")["elements"]
    found = {(e["name"], p["name"]): p for e in elements for p in e["properties"]}
    gamma = found["clgamma", "gamma"]
    expect([gamma[key] for key in ("type", "min", "max", "default")], ["number", 0.01, 10, 1])
    expect(found["cllut", "location"]["kind"], "lut")
    expect({name for (_, name) in found} & {"device", "devices", "source", "files"}, set())


def names_stay_text(rig):
    server = rig.start()
    for name in "<img src=x>'\"; DROP TABLE files; -- $(id) %00 é.cube", "...", "-a.c%d", "é" * 127:
        number = server.upload(name, TABLE if name.endswith(".cube") else None)
        expect(server.call("GET", "files")[0]["name"], name)
        response, _ = server.send("GET", f"files/{number}")
        kind, _, encoded = response.getheader("Content-Disposition").partition(
            "; filename*=UTF-8''"
        )
        expect((kind, encoded, unquote(encoded)), ("attachment", quote(name, safe=""), name))
    expect(rig.list("uploads"), ["1.cube", "2", "3", "4"])
    for name in "", "..%2Fa.cube", "a%0D%0AX:%20b.cube", "a%00.cube", "%FF.cube", "a" * 256:
        server.refuse("PUT", f"files/{name}", TABLE, 400, "The name must")


def a_failed_upload_leaves_nothing(rig):
    server = rig.start("--max-upload", "0.01")
    server.refuse("PUT", "files/a.mp4", b"", 400, "empty")
    server.refuse("PUT", "files/a.mp4", b"Not a video.\n" * 100, 422, "damaged")
    cues = b"WEBVTT\n\n00:00.000 --> 00:02.000\nHello\n"
    server.refuse("PUT", "files/a.vtt", cues, 422, "must be one of .cube, .png")
    playlist = f"ffconcat version 1.0\nfile {rig.clip}\n".encode()
    server.refuse("PUT", "files/a.mp4", playlist, 422, "playlist")
    server.refuse("PUT", "files/a.cube", bytes(10**7 + 1), 413, "at most 10000000")
    server.refuse("PUT", "files/a.cube", iter([TABLE]), 411, "Content-Length")
    with contextlib.closing(
        server.begin_upload("a.mp4", 10**7 + 1, Expect="100-continue")
    ) as early:
        expect(early.getresponse().status, 413)

    broken = [server.begin_upload("a.cube", 10**6) for _ in range(32)]
    for connection in broken:
        connection.send(bytes(1000))
    wait_for("the uploads to begin", lambda: len(rig.list("scratch")) == 32)
    server.refuse("PUT", "files/a.cube", TABLE, 503, "32 uploads")
    for connection in broken:
        connection.close()
    wait_for("the broken uploads to go", lambda: not rig.list("scratch"))
    expect((server.call("GET", "files"), rig.list("uploads")), ([], []))
    server.upload("a.cube", bytes(10**7))


def a_stop_ends_the_uploads(rig):
    """One is half sent, and the transcoder is trying the other."""
    server, data = rig.start(), rig.clip.read_bytes()
    half, whole = (server.begin_upload("a.mp4", len(data)) for _ in range(2))
    with contextlib.closing(half), contextlib.closing(whole):
        wait_for("the uploads to begin", lambda: len(rig.list("scratch")) == 2)
        whole.send(data)
        wait_for("its trial", lambda: server.has_children() or rig.list("uploads"))
        server.stop()
    expect(rig.list("scratch"), [])


def a_full_disk_leaves_nothing_half_done(rig):
    """A limit on the size of files stands in for the disk."""
    server = rig.start(*rig.gate(), "--max-upload", "1000000")
    video = server.upload()
    job = server.add_job(video)
    size = shutil.disk_usage(rig.data).total + 1
    with contextlib.closing(server.begin_upload("a.mp4", size, Expect="100-continue")) as early:
        expect(early.getresponse().status, 507)

    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100, unlimited[1]))
    server.refuse("PUT", "files/a.cube", bytes(10**6), 507, "Delete some")
    server.refuse("PUT", "files/a.cube", TABLE, 500, "database")
    server.refuse("POST", "jobs", {"video": video}, 500, "database")
    rig.open_gate()
    expect_in("database", server.wait_for_end(job, "failed")["error"])
    expect([rig.list(name) for name in ("uploads", "results", "scratch")], [["1.mp4"], [], []])

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    expect(server.call("POST", f"jobs/{job}/retry")["state"], "running")
    expect(server.upload("a.cube", TABLE), 2)


def opens_format_1_and_refuses_others(rig):
    """format-1.sql is the dump of a server's database. It must never change."""
    for name in "uploads", "results/1":
        (rig.data / name).mkdir(parents=True)
    shutil.copy(rig.clip, rig.data / "uploads/1.mp4")
    (rig.data / "results/1/result.mp4").write_bytes(b"result")
    expect_in("no database describes it", rig.refuse())

    path = rig.data / "server.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    server = rig.start(*rig.gate())
    expect([(f["name"], f["kind"]) for f in server.call("GET", "files")][::-1],
           [("Café.mp4", "video"), ("warm.cube", "lut")])  # fmt: skip
    expect(server.states(), ["done", "failed", "cancelled", "running"])
    job = server.call("GET", "jobs/1")
    expect(job["settings"]["filters"], [{"element": "clgamma", "gamma": 1.5}])
    expect((job["result"]["frames"], server.call("GET", "jobs/1/result")), (40, b"result"))
    expect(server.add_job(1), 5)
    expect_in("Another server", rig.refuse())
    server.stop()

    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    (rig.data / "scratch/kept").touch()

    def snapshot():
        return {
            p: (p.stat().st_mtime_ns, p.is_dir() or p.read_bytes()) for p in rig.data.rglob("*")
        }

    before = snapshot()
    expect_in("format version 2", rig.refuse())
    expect(snapshot(), before)


def holds_its_limits_and_pages_a_long_list(rig):
    server = rig.start(*rig.gate())
    video = server.upload()
    count = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 99999)"
    with contextlib.closing(sqlite3.connect(rig.data / "server.db")) as database:
        database.executescript(f"""
            {count} INSERT INTO jobs (video, settings) SELECT 1, '{{"video":1}}' FROM n;
            {count} INSERT INTO files (kind, name, size) SELECT 'lut', 'a.cube', 1 FROM n""")
    expect(server.add_job(video), 100000)
    server.refuse("POST", "jobs", {"video": video}, 409, "at most 100000 jobs")
    server.refuse("PUT", "files/a.cube", TABLE, 409, "at most 100000 files")
    for query, numbers in [
        ("", range(100000, 99900, -1)),
        ("before=50&limit=3", [49, 48, 47]),
        ("state=running", [1]),
    ]:
        expect([job["id"] for job in server.call("GET", f"jobs?{query}")], list(numbers))


def refuses_wrong_options(rig):
    for options, cause in [
        (["--devices", "no-such-device"], "no-such-device"),
        (["--launcher", str(rig.folder / "absent")], "not installed"),
        (["--launcher", "'sh"], "--launcher cannot be"),
        (["--listen", "localhost"], "IP address"),
        (["--jobs", "-1"], "--jobs"),
    ]:
        expect_in(cause, rig.refuse(*options))
    port = str(rig.start().port)
    rig.data = rig.folder / "other"
    expect_in("--port", rig.refuse("--port", port))
    rig.data = rig.folder / os.fsdecode(b"\xff")
    expect_in("UTF-8", rig.refuse())


CASES = [
    needs_the_token_and_its_own_host_and_origin,
    takes_only_what_is_on_offer,
    names_stay_text,
    a_failed_upload_leaves_nothing,
    a_stop_ends_the_uploads,
    a_full_disk_leaves_nothing_half_done,
    opens_format_1_and_refuses_others,
    holds_its_limits_and_pages_a_long_list,
    refuses_wrong_options,
]
