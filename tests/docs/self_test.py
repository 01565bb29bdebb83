"""Pages with one mistake each, to show that the manual's test finds it."""

import commands
import inline_commands
import links
from cases import Failure, fail_on
from catalog import bad_fragments
from pages import Page

LAUNCH = "```sh\ngst-launch-1.0 videotestsrc %s\n```"

# What the failure must say, and the page.
BAD_PAGES = [
    ("put this in", "Text\n\n    gst-launch-1.0 videotestsrc ! fakesink"),
    ("put this in", "```text\nA=1 ./run test\n```"),
    ("merge", "<" * 7 + " HEAD"),
    ("means nothing", "<!-- skip -->\n```sh\ntrue\n```"),
    ("exit status is 1", "```sh\nfalse | true\ntrue\n```"),
    ("no whole command", "```sh\necho 'open\n```"),
    ("runs no ssh", "```sh\nssh -V\n```"),
    ("no element", LAUNCH % "! clgama ! fakesink"),
    ("out of range", LAUNCH % "! clgamma gamma=99 ! fakesink"),
    ("nothing reached", LAUNCH % "num-buffers=0 ! fakesink"),
    ("Internal data stream error", LAUNCH % "! video/x-raw,format=NV12 ! autovideosink"),
    ("should have failed", "<!-- fails -->\n```sh\ntrue\n```"),
    ("did not print", "```sh\necho one\n```\n<!-- prints -->\n```text\ntwo\n```"),
    ("is no test", "<!-- run by tests/none.c -->\n```sh\nfalse\n```"),
    ("neither has", "<!-- run by tests/meson.build -->\n```sh\nfalse --really\n```"),
    ("Unknown option", "<!-- slow -->\n```sh\ngst-launch-1.0 --none\n```"),
    ("does not know", "<!-- slow -->\n```sh\n./run bench kernles\n```"),
    ("nothing runs", "Use `./run tset`."),
    ("nothing runs", "Use `gst-launch-1.0 videotestsrc ! fakesink`."),
    ("no property", "Use `clgamma gama=2`."),
    ("out of range", "Use `clsplit filters='clgamma gamma=12'`."),
    ("there is no docs/none.md", "[A link](none.md)"),
    ("has no heading", "# Title\n[A link](#title), [and\nanother](#other)"),
]


def find(page, environment, sandbox):
    try:
        fail_on(bad_fragments(page, sandbox))
        inline_commands.check([page], "", sandbox)
        fail_on([*links.broken([page], [page]), *commands.misplaced(page)])
        for _, check in commands.PageRunner(page, environment).cases():
            check()
    except Failure as failure:
        return str(failure)
    return "nothing"


def undetected(environment, sandbox):
    for words, text in BAD_PAGES:
        if words not in (found := find(Page("docs/mistaken.md", text), environment, sandbox)):
            yield f'wanted "{words}" for {text!r}, but found {found}'
