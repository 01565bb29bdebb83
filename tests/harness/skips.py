#!/usr/bin/env python3
"""Checks that a skip never counts as a pass, from runner.c to summary.py. Usage: skips.py OUTCOMES."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.dont_write_bytecode = True
from cases import Counts, expect

SUMMARY = Path(__file__).with_name("summary.py")
MESON_RESULTS = {0: "OK", 77: "SKIP"}
NO_ELEMENT = [f"lacks_an_element:{index}: GStreamer has no absentenc" for index in (0, 1)]

# The environment, the program's exit status, its skips, and how many cases pass and fail.
RUNS = [
    ({"GST_CHECKS": "passes"}, 0, [], 1, 0),
    ({"GST_CHECKS": "passes,fails"}, 1, [], 1, 1),
    ({"GST_CHECKS": "passes,lacks_an_element"}, 77, NO_ELEMENT, 1, 0),
    ({"GST_CHECKS": "passes,lacks_an_element", "CK_FORK": "no"}, 77, NO_ELEMENT, 1, 0),
    ({"GST_CHECKS": "fails,lacks_an_element"}, 1, NO_ELEMENT, 0, 1),
    ({"GST_CHECKS": "lacks_one_of_ours"}, 1, [], 0, 1),
    ({"GST_CHECKS": "none"}, 77, ["all cases: none is in this scope and matches GST_CHECKS"], 0, 0),
    ({"NEEDED_PROGRAM": "absent"}, 77, ["all cases: absent is not installed"], 0, 0),
]


def summarize(stdout, result, *options):
    """Returns whether the summary of one program is a success, and its lines."""
    entry = {"name": "project:suite / outcomes", "stdout": stdout, "result": result}
    command = [sys.executable, SUMMARY, *options, "/dev/stdin"]
    run = subprocess.run(
        command, input=json.dumps(entry), capture_output=True, text=True, check=False
    )
    return run.returncode == 0, run.stdout.splitlines()


def check_run(variables, status, skips, passed, failed):
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | variables | {"TMPDIR": folder}
        run = subprocess.run(
            sys.argv[1], env=environment, capture_output=True, text=True, check=False
        )
        expect(run.returncode, status)
        # Only a failed case leaves its scratch folder.
        expect(len(list(Path(folder).glob("gst-opencl-test-*"))) <= failed, True)
    for options, failures in ([], failed), (["--fail-on-skip"], failed + len(skips)):
        lines = [f"Skipped in outcomes: {skip}" for skip in skips]
        expect(
            summarize(run.stdout, MESON_RESULTS.get(status, "FAIL"), *options),
            (passed > 0 and failures == 0, [*lines, f"{passed} passed, {failures} failed"]),
        )


def a_program_without_counts_fails():
    expect(summarize("", "OK"), (False, ["0 passed, 1 failed"]))


def a_wrapper_can_fail_a_program():
    counts = "Cases: 2 passed, 0 failed, 0 skipped\n"
    expect(summarize(counts, "FAIL"), (False, ["2 passed, 1 failed"]))


counts = Counts()
for row in RUNS:
    counts.run(str(row[0]), partial(check_run, *row))
for check in a_program_without_counts_fails, a_wrapper_can_fail_a_program:
    counts.run(check.__name__, check)
sys.exit(counts.finish())
