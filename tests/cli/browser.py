"""Headless Chromium, driven with real mouse and key events through its DevTools pipe."""

import base64
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}


class Browser:
    def __init__(self, program: str, profile: Path) -> None:
        # Chromium reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program,
             "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={profile}",
             "--remote-debugging-pipe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.errors: list[Any] = []
        self.session: dict[str, str] = {}
        self.calls = 0
        page = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **page)
        self.call("Runtime.enable")
        self.call("Log.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=60)

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                piece = self.process.stdout.read(1 << 20)
                assert piece, "Chromium has ended"
                self.unread += piece
            text, self.unread = self.unread.split(b"\0", 1)
            reply = json.loads(text)
            source = reply.get("params", {}).get("entry", {}).get("source")
            if reply.get("method") == "Runtime.exceptionThrown" or source == "security":
                self.errors.append(reply["params"])
            if reply.get("id") == self.calls:
                assert "error" not in reply, reply
                return reply["result"]

    def value(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_for(self, script: str) -> None:
        deadline = time.monotonic() + 120
        while not self.value(f"Boolean({script})"):
            assert time.monotonic() < deadline, (script, self.errors, self.text("body"))
            time.sleep(0.02)

    def open(self, url: str, width: int = 1280, scheme: str = "light") -> None:
        self.call("Page.navigate", url="about:blank")
        self.wait_for("location.href === 'about:blank'")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.navigate", url=url)
        self.wait_for("document.querySelector('h1')")
        self.settle()

    def settle(self) -> None:
        self.wait_for("document.body.ariaBusy !== 'true'")

    def text(self, selector: str) -> str:
        return " ".join(self.value(f"document.querySelector({selector!r}).innerText").split())

    def printed_text(self, selector: str) -> str:
        self.call("Emulation.setEmulatedMedia", media="print")
        self.value("dispatchEvent(new Event('beforeprint'))")
        text = self.text(selector)
        self.call("Emulation.setEmulatedMedia", media="")
        return text

    def overflow(self) -> int:
        """How far the page could be scrolled sideways."""
        return int(self.value("document.documentElement.scrollWidth - innerWidth"))

    def mouse(self, kind: str, selector: str, across: float) -> None:
        x, y = self.value(f"""{{
            const node = document.querySelector({selector!r});
            node.scrollIntoView({{block: "center"}});
            const box = node.getBoundingClientRect();
            [box.left + {across} * box.width, box.top + box.height / 2] }}""")
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=1,
                  clickCount=1)

    def drag(self, selector: str, *shares: float) -> None:
        """Presses at the first share of an element's width, and lets go at the last."""
        self.mouse("mousePressed", selector, shares[0])
        for share in shares[1:]:
            self.mouse("mouseMoved", selector, share)
        self.mouse("mouseReleased", selector, shares[-1])
        self.settle()

    def click(self, selector: str) -> None:
        self.drag(selector, 0.5)

    def press(self, key: str) -> None:
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key,
                      windowsVirtualKeyCode=KEY_CODES[key], text="\r" if key == "Enter" else "")
        self.settle()

    def type(self, selector: str, text: str) -> None:
        self.value(f"document.querySelector({selector!r}).select()")
        self.call("Input.insertText", text=text)
        self.settle()

    def picture(self) -> bytes:
        """The whole page as a PNG."""
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True,
                         clip={**size, "scale": 1})
        return base64.b64decode(shot["data"])
