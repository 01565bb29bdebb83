"""Drives one page of headless Chromium by its DevTools protocol, over a pipe."""

import base64
import contextlib
import json
import os
import select
import signal
import subprocess

from cases import Failure
from rig import PATIENCE_S, wait_for

PROGRAM = "chromium-headless-shell"
OPTIONS = [
    "--remote-debugging-pipe",
    "--no-sandbox",  # which needs a user other than root
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--mute-audio",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "End": 35, "ArrowRight": 39}


class Chromium:
    def __init__(self, folder):
        self.problems, self.urls = [], []
        self.count, self.session, self.unread = 0, {}, b""
        # It reads commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 < /dev/null > "$0" 2>&1', folder / "chromium.log"]
        self.process = subprocess.Popen(
            [*shell, PROGRAM, *OPTIONS, f"--user-data-dir={folder}/profile"],
            env=os.environ | {"HOME": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.session = {}
        with contextlib.suppress(Failure, OSError, subprocess.TimeoutExpired):
            self._send("Browser.close", {})
            self.process.wait(30)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _send(self, method, params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        return self.count

    def _receive(self):
        while b"\0" not in self.unread:
            is_ready = select.select([self.process.stdout], [], [], PATIENCE_S)[0]
            if not (data := is_ready and self.process.stdout.read(1 << 20)):
                raise Failure("Chromium does not answer")
            self.unread += data
        text, _, self.unread = self.unread.partition(b"\0")
        return json.loads(text)

    def _note(self, event, params):
        if event == "Page.javascriptDialogOpening":
            self._send("Page.handleJavaScriptDialog", {"accept": True})
        elif event == "Network.requestWillBeSent":
            self.urls.append(params["request"]["url"])
        elif event == "Runtime.exceptionThrown":
            self.problems.append(params["exceptionDetails"])
        elif event == "Log.entryAdded" and params["entry"]["source"] in ("security", "javascript"):
            self.problems.append(params["entry"])

    def call(self, method, **params):
        number = self._send(method, params)
        while (message := self._receive()).get("id") != number:
            self._note(message.get("method"), message.get("params"))
        if "error" in message or "exceptionDetails" in message["result"]:
            raise Failure(f"{method} {params}: {message}")
        return message["result"]

    def run(self, script):
        """Returns the value of a script, in which $ finds an element by its selector."""
        whole = f"{{ const $ = (selector) => document.querySelector(selector); {script} }}"
        options = {"returnByValue": True, "awaitPromise": True, "userGesture": True}
        return self.call("Runtime.evaluate", expression=whole, **options)["result"].get("value")

    def wait(self, script):
        def check():
            if self.problems:
                raise Failure(f"the page has faults: {self.problems}")
            return self.run(script)

        return wait_for(script, check)

    def find(self, selector):
        """Waits for an element, and returns a script for it."""
        script = f"$({json.dumps(selector)})"
        self.wait(f"Boolean({script})")
        return script

    def centre(self, selector):
        element = self.find(selector)
        return self.run(f"""{element}.scrollIntoView({{block: "center"}});
            const box = {element}.getBoundingClientRect();
            ({{x: box.x + box.width / 2, y: box.y + box.height / 2}})""")

    def click(self, selector):
        place = self.centre(selector)
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def drop(self, selector, *paths):
        place = self.centre(selector)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in "dragEnter", "dragOver", "drop":
            self.call("Input.dispatchDragEvent", type=kind, data=data, **place)

    def press(self, key):
        text = {"Enter": "\r", " ": " "}.get(key, "")
        details = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **details)
        self.call("Input.dispatchKeyEvent", type="keyUp", **details)

    def tab_to(self, selector):
        element = self.find(selector)
        for _ in range(200):
            if self.run(f"document.activeElement === {element}"):
                return
            self.press("Tab")
        raise Failure(f"the Tab key does not reach {selector}")

    def type(self, selector, text):
        element = self.find(selector)
        self.run(f"{element}.focus(); {element}.select()")
        self.call("Input.insertText", text=text)

    def choose(self, selector, value):
        element = self.find(selector)
        self.run(f"""{element}.value = {json.dumps(value)};
            for (const name of ["input", "change"])
              {element}.dispatchEvent(new Event(name, {{bubbles: true}}))""")

    def resize(self, width, height, is_phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
