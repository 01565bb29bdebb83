#!/usr/bin/env python3
"""Adds up the cases in Meson's JSON logs. Names each skip, then prints "N passed, N failed".

The exit status is 0 only if some case passed and none failed.
"""

import argparse
import json
import re
import sys
from pathlib import Path

COUNTS = re.compile(r"^Cases: (\d+) passed, (\d+) failed, \d+ skipped$", re.MULTILINE)
SKIP = re.compile(r"^SKIP (.+)$", re.MULTILINE)


def read_program(entry):
    """Returns how many cases passed and failed, and the text of each skip."""
    counts = COUNTS.findall(entry["stdout"])
    if not counts:
        return 0, 1, []
    passed, failed = map(int, counts[-1])
    # A sanitizer or Oclgrind can fail a program whose cases have all passed.
    if entry["result"] not in ("OK", "SKIP"):
        failed = max(failed, 1)
    return passed, failed, SKIP.findall(entry["stdout"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fail-on-skip", action="store_true", help="count a skip as a failure")
    parser.add_argument("logs", nargs="*", type=Path)
    arguments = parser.parse_args()

    all_passed = all_failed = 0
    for log in arguments.logs:
        for entry in map(json.loads, log.read_text("utf-8").splitlines()):
            passed, failed, skips = read_program(entry)
            for skip in skips:
                print(f"Skipped in {entry['name'].split(' / ')[-1]}: {skip}")
            all_passed += passed
            all_failed += failed + arguments.fail_on_skip * len(skips)
    print(f"{all_passed} passed, {all_failed} failed")
    return 1 if all_failed or not all_passed else 0


if __name__ == "__main__":
    sys.exit(main())
