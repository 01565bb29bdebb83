"""Counts test cases, and reports them as gst-check does."""

import os
import resource

FULL = os.environ.get("GST_CL_TEST_FULL", "0") not in ("", "0")


class Failure(Exception):
    pass


class Skip(Exception):
    """This machine lacks something that the case needs."""


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Counts:
    def __init__(self):
        self.count = self.failures = 0

    def run(self, name, check):
        """check() may return a remark on how it passed."""
        began = cpu_seconds()
        try:
            verdict, remark = "ok", check()
        except Skip as reason:
            verdict, remark = "SKIP", str(reason)
        except Failure as reason:
            verdict, remark = "FAIL", str(reason)
        self.count += verdict != "SKIP"
        self.failures += verdict == "FAIL"
        ending = f": {remark}" if remark else ""
        print(f"{verdict:4} {cpu_seconds() - began:5.1f} s  {name}{ending}", flush=True)

    def finish(self):
        """Returns the exit status."""
        share = 100 * (self.count - self.failures) // max(self.count, 1)
        print(f"{share}%: Checks: {self.count}, Failures: {self.failures}, Errors: 0")
        return 1 if self.failures else 0


def fail_on(problems):
    """Fails if there are any."""
    if problems := list(problems):
        raise Failure("".join(f"\n    {problem}" for problem in problems))
