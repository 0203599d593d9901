import http.client
import os
import shutil

import psutil
import pytest
from live_graph import START_S, ragu_up, watching
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from ragu_core.robot.kinematics import Kinematics
from ragu_nodes import topics
from ragu_tools.console.server import open_server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# With no GPU, drawing every frame would take all the cores.
SLOW_FRAMES = """requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 300);
cancelAnimationFrame = clearTimeout"""
HTML = '<img src=x onerror="document.title=1"><b>bold</b> {1+1} *x*'


def test_other_pages_and_other_machines_cannot_reach_the_console():
    server = open_server(20_000 + os.getpid() % 10_000)
    port = server.get_port()

    def get(path, host):
        asking = http.client.HTTPConnection("127.0.0.1", port)
        asking.request("GET", path, headers={"Host": f"{host}:{port}"})
        return asking.getresponse()

    try:
        listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"]
        assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
        for origin in ("https://other.invalid", f"http://127.0.0.1:{port + 1}", None):
            with pytest.raises(InvalidStatus, match="403"):
                connect(f"ws://127.0.0.1:{port}", origin=origin, proxy=None)
        assert (
            get("/", "other.invalid").status == get("/?playbackPath=x", "localhost").status == 403
        )
        assert "frame-ancestors 'none'" in get("/", "localhost").headers["Content-Security-Policy"]
    finally:
        server.stop()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_an_operator_corrects_and_stops_the_arm_from_the_browser(franka, tmp_path):
    """Set RAGU_SCREENSHOT to a file to keep a picture of the page."""
    patient = (
        "control.resume_within_s=60",
        "control.node_timeout_s=60",
        "feedback.checkpoint=",
        "perception.detector=simulated",
        "feedback.wait_s=30",
    )
    options = [
        f"--set={setting}"
        for setting in (f"console.port={20_000 + os.getpid() % 10_000}", *patient)
    ]
    with (
        watching(franka) as watcher,
        ragu_up(tmp_path, "franka", "--console", *options),
        sync_playwright() as playwright,
    ):

        def addresses():
            statuses = (m.status[0] for m in watcher.seen[topics.DIAGNOSTICS])
            return [s.values[0].value for s in statuses if s.name == "ragu/console"]

        def send(words):
            box.fill(words)
            box.press("Enter")

        def answered(kind, count=1):
            replies = watcher.seen[topics.FEEDBACK_REPLY]
            watcher.until(lambda: [reply.kind for reply in replies].count(kind) >= count, 30)

        def tool_y():
            return Kinematics(franka).tool_position(watcher.commands(-1)[0])[1]

        def drawn():
            return {m.ns for m in watcher.seen[topics.MARKERS][-1].markers if m.action == m.ADD}

        topics.MARKERS.subscribe(watcher.client.node, watcher.seen[topics.MARKERS].append)
        watcher.until_moving()
        watcher.say("stop")  # a software renderer is slow to start, and the episode is short
        watcher.until(addresses, START_S)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        picture = os.environ.get("RAGU_SCREENSHOT")
        size = {"width": 1360, "height": 760}
        page = browser.new_page(viewport=size, device_scale_factor=1 if picture else 0.25)
        expect.set_options(timeout=60_000)
        page.set_default_timeout(90_000)
        page.add_init_script(SLOW_FRAMES)
        page.goto(addresses()[0])
        box = page.locator("form input").nth(1)
        send(HTML)
        expect(page.get_by_text(HTML, exact=True)).to_be_visible()
        assert not page.locator(".ragu img").count()

        box.fill("too left")
        page.get_by_role("button", name="resume").click()
        watcher.until(lambda: not watcher.episode.stopped, 30)
        watcher.say("wait")
        box.focus()
        watcher.wait(0.8)
        before = tool_y()
        page.keyboard.press("Enter")
        watcher.until(lambda: tool_y() - before > 0.015)
        watcher.until(lambda: drawn() == {"robot", "candidates", "chosen", "nominal", "corrected"})
        if picture:
            page.add_style_tag(content="[role=alert] {display: none}")  # about software rendering
            watcher.wait(2)
            page.screenshot(path=picture)
        watcher.say("stop")
        expect(page.get_by_text("2 cm right")).to_be_visible()
        expect(page.get_by_text("ticks missed")).to_be_visible()

        box.blur()
        page.evaluate("() => { document.onkeydown = event => window.viewHeard = event.key }")
        page.keyboard.press("w")
        page.keyboard.press("ArrowLeft")
        answered("correct", 2)
        assert page.evaluate("window.viewHeard") == "w"
        assert watcher.seen[topics.FEEDBACK_REPLY][-1].translation_m.tolist() == [0, 0.005, 0]
        page.get_by_role("button", name="undo").click()
        answered("undo")
        watcher.say("resume")
        watcher.until(lambda: not watcher.episode.stopped)
        page.get_by_role("button", name="STOP").click()
        watcher.until(lambda: watcher.episode.stopped, 30)
        expect(page.get_by_text("Stopped: by the operator")).to_be_visible()
        watcher.assert_still(0.5)
