#!/usr/bin/env python3
"""Tests gst-cl-server as its users meet it. Usage: run.py PROGRAM [--sanitized] [CASE...]

With no CASE, the scope decides. The browser and the manual's commands are in the large and the full
one, but not under the sanitizers. With an empty PROGRAM, as when the server was not built,
all is skipped.
"""

import os
import sys
import tempfile
import traceback
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(1, str(Path(__file__).parents[1] / "harness"))
import browser
import guards
import jobs
from cases import FULL, Counts, Failure, Skip, require_program
from rig import Rig, make_clip

LARGE = FULL or os.environ.get("GST_CL_TEST_LARGE", "0") not in ("", "0")
# They start many programs, each of which takes the sanitizers a second.
COSTLY = [
    guards.opens_format_1_and_refuses_others,
    guards.refuses_wrong_options,
    jobs.stills_follow_time_filters_and_uploads,
    jobs.a_still_does_not_depend_on_its_excerpt,
    jobs.runs_unfinished_jobs_again_after_a_kill,
]


def run_case(case, program, clip):
    require_program("ffmpeg")
    if not clip.exists():
        make_clip(clip)
    rig = Rig(Path(program).resolve(), clip, Path(tempfile.mkdtemp(dir=clip.parent)))
    try:
        case(rig)
        rig.finish()
    except (Failure, OSError) as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        places = " ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
        raise Failure(f"{error} ({places})") from None
    finally:
        rig.abandon()


def choose_cases(words):
    always = [*guards.CASES, *jobs.CASES]
    large = [*jobs.LARGE_CASES, *jobs.MANUAL_CASES, *browser.CASES]
    if names := [word for word in words if word != "--sanitized"]:
        return [case for case in always + large if any(name in case.__name__ for name in names)]
    if "--sanitized" in words:
        return always if FULL else [case for case in always if case not in COSTLY]
    return always + large if LARGE else always


def skip_all():
    raise Skip("gst-cl-server was not built")


counts = Counts()
if not sys.argv[1]:
    counts.run("all cases", skip_all)
    sys.exit(counts.finish())
with tempfile.TemporaryDirectory(prefix="gst-opencl-test-") as scratch:
    for chosen in choose_cases(sys.argv[2:]):
        counts.run(
            chosen.__name__, partial(run_case, chosen, sys.argv[1], Path(scratch, "clip.mp4"))
        )
sys.exit(counts.finish())
