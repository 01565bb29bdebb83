"""Counts test cases, and reports them as runner.c does."""

import os
import resource
import shutil
from collections import Counter

FULL = os.environ.get("GST_CL_TEST_FULL", "0") not in ("", "0")
EXIT_SKIP = 77


class Failure(Exception):
    pass


class Skip(Exception):
    """This machine lacks something that the case needs."""


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Counts:
    def __init__(self):
        self.verdicts = Counter()

    def run(self, name, check):
        """check() may return a remark on how it passed."""
        began = cpu_seconds()
        try:
            verdict, remark = "ok", check()
        except Skip as reason:
            verdict, remark = "SKIP", str(reason)
        except Failure as reason:
            verdict, remark = "FAIL", str(reason)
        self.verdicts[verdict] += 1
        spent = "" if verdict == "SKIP" else f"{cpu_seconds() - began:5.1f} s  "
        ending = f": {remark}" if remark else ""
        print(f"{verdict:4} {spent}{name}{ending}", flush=True)

    def finish(self):
        """Returns the exit status."""
        passed, failed, skipped = (self.verdicts[name] for name in ("ok", "FAIL", "SKIP"))
        print(f"Cases: {passed} passed, {failed} failed, {skipped} skipped")
        if failed:
            return 1
        return EXIT_SKIP if skipped else 0


def require_program(name):
    if not shutil.which(name):
        raise Skip(f"{name} is not installed")


def expect(found, wanted):
    if found != wanted:
        raise Failure(f"wanted {wanted}, found {found}")


def fail_on(problems):
    """Fails if there are any."""
    if problems := list(problems):
        raise Failure("".join(f"\n    {problem}" for problem in problems))
