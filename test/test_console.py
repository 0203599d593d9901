import contextlib
import http.client
import os
import re
import shutil

import psutil
import pytest
from bench_rig import Circling, on_the_bench, rig_file, served
from browser import chromium, opened
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from live_graph import START_S, ragu_up, watching
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from ragu_core.control.episode import Episode
from ragu_core.robot.kinematics import Kinematics
from ragu_nodes import topics
from ragu_tools.console.headline import Headline
from ragu_tools.console.link import Link
from ragu_tools.console.server import open_server

PORT = 20_000 + os.getpid() % 10_000
HTML = '<img src=x onerror="document.title=1"><b>bold</b> {1+1} *x*'
DISCONNECTED = "Disconnected: STOP will not work"
STOPPED = "Stopped: by the operator"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with chromium() as started:
        yield started


class Graph:
    """A running graph with a console, and what a user's own node hears of it."""

    def __init__(self, watcher, process):
        self.watcher, self.process = watcher, process
        for topic in (topics.FEEDBACK, topics.TASK):
            topic.subscribe(watcher.client.node, watcher.seen[topic].append)
        watcher.until_up(["console", "control"])
        watcher.until(lambda: watcher.client.node.count_publishers(topics.FEEDBACK.name))
        statuses = (message.status[0] for message in watcher.seen[topics.DIAGNOSTICS])
        self.address = next(s.values[0].value for s in statuses if s.name == "ragu/console")

    def node(self, name):
        return next(child for child in self.process.children() if name in child.cmdline())

    @contextlib.contextmanager
    def frozen(self, name):
        (node := self.node(name)).suspend()
        try:
            yield
        finally:
            node.resume()

    def words(self, count):
        self.watcher.until(lambda: len(self.watcher.seen[topics.FEEDBACK]) >= count)
        return [message.text for message in self.watcher.seen[topics.FEEDBACK]]


@contextlib.contextmanager
def graph_of(robot, folder, *settings):
    options = [f"--set={setting}" for setting in (f"console.port={PORT}", *settings)]
    with watching(robot) as watcher, ragu_up(folder, robot.name, "--console", *options) as process:
        yield Graph(watcher, process)


@pytest.fixture
def graph(aloha, tmp_path):
    """Control and the console alone, so nothing else can be what carries a stop."""
    with graph_of(aloha, tmp_path, "only=console,control") as started:
        yield started


@pytest.fixture
def page(browser, graph):
    with opened(browser, graph.address) as page:
        expect(headline(page)).to_have_text("No episode")
        yield page


def headline(page):
    return page.get_by_role("heading")


def last_answer(page):
    return page.locator("#answers li").first


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def enter(page, box, text):
    page.get_by_label(box).fill(text)
    page.get_by_label(box).press("Enter")


def assert_stops_then_resume(page, graph):
    expect(last_answer(page)).to_contain_text("confirmed by control")
    expect(headline(page)).to_have_text(STOPPED)
    graph.watcher.until(lambda: graph.watcher.episode.stopped)
    press(page, "resume")
    expect(last_answer(page)).to_have_text("resume → ok")
    expect(headline(page)).to_have_text("No episode")
    graph.watcher.until(lambda: not graph.watcher.episode.stopped)


def test_other_pages_and_other_machines_cannot_reach_the_console():
    orders = []
    server = open_server(PORT, Link(orders.append))
    port = server.get_port()

    def get(path, host="localhost"):
        asking = http.client.HTTPConnection("127.0.0.1", port)
        asking.request("GET", path, headers={"Host": f"{host}:{port}"})
        return asking.getresponse()

    try:
        listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"]
        assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
        for path in ("link", "view"):
            for origin in ("https://other.invalid", f"http://127.0.0.1:{port + 1}", None):
                with pytest.raises(InvalidStatus, match="403"):
                    connect(f"ws://127.0.0.1:{port}/{path}", origin=origin, proxy=None)
        assert get("/", "other.invalid").status == get("/view?playbackPath=x").status == 403
        assert get("/").headers["Content-Security-Policy"].endswith("frame-ancestors 'none'")
        ours = f"http://127.0.0.1:{port} http://localhost:{port}"
        assert get("/view").headers["Content-Security-Policy"].endswith(f"frame-ancestors {ours}")
        with connect(f"ws://127.0.0.1:{port}/link", origin=ours.split()[0], proxy=None) as link:
            link.send("resume")
            with pytest.raises(ConnectionClosedError, match="expected an order"):
                link.recv(5)
        assert not orders
    finally:
        server.stop()


def test_a_start_is_no_alarm_and_a_hold_keeps_its_cause():
    def shown(episode, problem="", found=False):
        waiting = KeyValue(key="holding", value="waiting for a chunk")
        level = DiagnosticStatus.ERROR if problem else DiagnosticStatus.OK
        statuses = {
            "control": DiagnosticStatus(values=[waiting]),
            "perception": DiagnosticStatus(level=level, message=problem or "ok"),
        }
        return watch.update(
            episode, statuses, planned=False, disarmed=None, stop_is_overdue=False, has_found=found
        )

    watch, episode = Headline(), Episode(id=1, active=True)
    assert shown(episode)[0] == ("Starting", "plain")
    assert shown(episode, "no apple found")[0] == ("Holding: no apple found", "bad")
    assert shown(episode)[0] == ("Holding: no apple found", "bad")
    assert shown(episode.stop("no chunk")) == (("Stopped: no chunk", "bad"), "no apple found")
    assert shown(Episode(id=2, active=True))[0] == ("Starting", "plain")

    waiting = Episode(id=3, active=True, unconfirmed=True)
    assert shown(waiting, "no cup found") == (("Looking for the objects", "bad"), "no cup found")
    assert shown(waiting, found=True)[0].text == "Check the outlines, then press confirm"


@pytest.mark.live
def test_escape_stops_whatever_has_focus(browser, graph):
    with opened(browser, graph.address, draws=True, scale=0.25) as page:
        expect(headline(page)).to_have_text("No episode")
        view = page.frame_locator("iframe").locator("canvas").first
        view.wait_for(timeout=START_S * 1000)
        controls = page.locator("input, button, select, textarea").all()
        assert len(controls) > 10
        for focus in [page.locator("iframe").click, *(control.focus for control in controls)]:
            focus()
            page.keyboard.press("Escape")
            assert_stops_then_resume(page, graph)
        press(page, "STOP")
        assert_stops_then_resume(page, graph)

        page.get_by_role("button", name="resume").focus()
        page.keyboard.press("Escape")
        page.keyboard.press("Space")
        page.keyboard.press("Enter")
        graph.watcher.wait(0.5)
        expect(last_answer(page)).to_have_text("stop → confirmed by control")
        assert graph.watcher.episode.stopped

        page.get_by_label("right arm").click()
        page.keyboard.press("ArrowLeft")
        page.locator("iframe").click()
        expect(page.locator("body")).to_be_focused()
        page.wait_for_timeout(250)  # keys count five times a second at most
        page.keyboard.press("PageUp")
        assert graph.words(2) == ["right arm move left 5 mm", "right arm move up 5 mm"]

        press(page, "resume")
        graph.watcher.until(lambda: not graph.watcher.episode.stopped)
        view.evaluate("() => { setTimeout(() => { for (;;); }, 100) }")  # the drawing hangs
        graph.watcher.wait(0.5)
        page.keyboard.press("Escape")
        graph.watcher.until(lambda: graph.watcher.episode.stopped)


@pytest.mark.live
def test_typed_words_arrive_whole_and_are_shown_as_text(page, graph):
    phrases = ["too left", "a little higher", "zu weit links ←"] * 3
    page.get_by_label("Feedback").click()
    for phrase, delay_ms in zip(phrases, [0] * 6 + [20] * 3, strict=True):
        page.keyboard.type(f"{phrase}\n", delay=delay_ms)
    assert graph.words(len(phrases)) == phrases
    press(page, "forget")
    press(page, "keep")
    press(page, "really?")
    assert graph.words(len(phrases) + 2)[-2:] == ["keep", "forget"]
    page.get_by_label("Feedback").click()
    page.keyboard.type("stop\n", delay=120)
    assert_stops_then_resume(page, graph)

    enter(page, "Task", " ")
    expect(last_answer(page)).to_contain_text("not sent: the task is empty")
    page.get_by_label("Task").select_text()
    page.keyboard.type("hand it over\n")
    tasks = graph.watcher.seen[topics.TASK]
    graph.watcher.until(lambda: tasks)
    assert [task.data for task in tasks] == ["hand it over"]

    enter(page, "Feedback", HTML)
    expect(last_answer(page)).to_contain_text(HTML)
    assert not page.locator("aside img, aside b").count()


@pytest.mark.live
def test_a_frozen_control_node_is_the_headline_and_confirms_no_stop(page, graph):
    with graph.frozen("control"):
        expect(headline(page)).to_have_text("Control is silent: STOP may not work", timeout=5000)
        press(page, "home")
        expect(last_answer(page)).to_have_text("home → not sent: control is silent")
        enter(page, "Feedback", "stop")
        expect(last_answer(page)).to_have_text("stop → NOT confirmed by control")
        expect(headline(page)).to_contain_text("STOP is not confirmed")
    assert_stops_then_resume(page, graph)

    # Control finds both waiting, and takes them in an order of its own.
    with graph.frozen("control"):
        press(page, "resume")
        page.keyboard.press("Escape")
        expect(last_answer(page)).to_contain_text("stop →")
    expect(last_answer(page)).to_have_text("stop → confirmed by control")
    graph.watcher.wait(1)
    assert graph.watcher.episode.stopped


@pytest.mark.live
def test_a_frozen_console_delivers_a_stop_late_and_nothing_else(page, graph):
    with graph.frozen("console"):
        enter(page, "Feedback", "too left")
        expect(headline(page)).to_have_text(DISCONNECTED, timeout=5000)
        page.keyboard.press("Escape")
        page.wait_for_timeout(1500)
    expect(headline(page)).to_have_text(STOPPED)
    graph.watcher.until(lambda: graph.watcher.episode.stopped)
    assert not graph.words(0)


@pytest.mark.live
@pytest.mark.extra
def test_a_killed_graph_is_the_headline_until_it_is_back(browser, aloha, tmp_path):
    with contextlib.ExitStack() as stack:
        with graph_of(aloha, tmp_path, "only=console,control") as graph:
            page = stack.enter_context(opened(browser, graph.address))
            expect(page.get_by_text("control: ok")).to_be_visible()
        expect(headline(page)).to_have_text(DISCONNECTED, timeout=3000)
        expect(page.get_by_text("control: ok")).to_be_hidden()
        press(page, "STOP")
        expect(page.get_by_text("Your STOP was not delivered")).to_be_visible()
        enter(page, "Feedback", "too left")
        expect(page.get_by_text("“too left” was not sent")).to_be_visible()

        page.wait_for_timeout(25_000)  # long enough for a browser to back off from a websocket
        with graph_of(aloha, tmp_path, "only=console,control") as graph:
            expect(headline(page)).not_to_have_text(DISCONNECTED, timeout=3000)
            assert_stops_then_resume(page, graph)
            expect(page.locator("iframe")).to_be_visible()


@pytest.mark.live
def test_the_page_enables_recovers_and_disables_an_arm(browser, franka, tmp_path):
    def start(processes, name):
        if name in ("arm", "control", "console"):
            processes.start_node(name)

    changes = {"guidance.enabled": False, "console.enabled": True, "console.port": PORT}
    changes["rig"] = rig_file(tmp_path, "wrist")
    with (
        served(franka, Circling(franka, "wrist")) as policy,
        on_the_bench(["franka"], changes | {"policy.server": policy}, start) as rig,
        opened(browser, Graph(rig.watcher, None).address) as page,
    ):
        expect(headline(page)).to_contain_text("Disarmed")
        expect(page.get_by_text("arm: ok")).to_be_visible()
        press(page, "home")
        expect(last_answer(page)).to_contain_text("home → the arm is disarmed")
        press(page, "enable")
        expect(last_answer(page)).to_have_text("enable → ok")
        expect(headline(page)).to_have_text("No episode")
        press(page, "disable")
        expect(headline(page)).to_have_text("Disarmed: it was disabled")
        rig.inject("reflex")
        expect(page.locator("#banner")).to_contain_text("reflex")
        press(page, "recover")
        expect(last_answer(page)).to_have_text("recover → ok")
        rig.watcher.until(lambda: "error recovery" in rig.events["recovery"])


@pytest.mark.live
def test_an_operator_corrects_and_stops_the_arm_from_the_browser(browser, franka, tmp_path):
    """Set RAGU_SCREENSHOT to a file to keep a picture of the page."""
    picture = os.environ.get("RAGU_SCREENSHOT")
    settings = ("feedback.checkpoint=", "perception.detector=simulated", "feedback.wait_s=30")
    with graph_of(franka, tmp_path, *settings) as graph:
        watcher = graph.watcher

        def tool_y():
            return Kinematics(franka).tool_position(watcher.commands(-1)[0])[1]

        def drawn():
            return {m.ns for m in watcher.seen[topics.MARKERS][-1].markers if m.action == m.ADD}

        topics.MARKERS.subscribe(watcher.client.node, watcher.seen[topics.MARKERS].append)
        watcher.until_moving()
        watcher.say("stop")  # a browser is slow to start, and the episode is short
        with opened(browser, graph.address, draws=bool(picture)) as page:
            expect(headline(page)).to_have_text(STOPPED)
            expect(page.get_by_role("img", name="wrist")).to_be_visible()
            if picture:
                page.wait_for_timeout(15_000)
            press(page, "resume")
            watcher.until(lambda: not watcher.episode.stopped)
            watcher.say("wait")
            expect(headline(page)).to_have_text("Running")
            watcher.wait(0.8)
            before = tool_y()
            enter(page, "Feedback", "too left")
            watcher.until(lambda: tool_y() - before > 0.015)
            expect(last_answer(page)).to_contain_text("cm right")
            watcher.until(
                lambda: drawn() == {"robot", "candidates", "chosen", "nominal", "corrected"}
            )
            if picture:
                watcher.wait(2)
                page.screenshot(path=picture)
            page.keyboard.press("Escape")
            expect(headline(page)).to_have_text(STOPPED)
            watcher.assert_still(0.5)

            first = watcher.episode.id
            page.get_by_label("Task").fill("put the apple")
            watcher.must("done", "resume")
            expect(page.get_by_text("Last episode: failure")).to_be_visible()
            watcher.until(lambda: watcher.episode.id != first)
            expect(page.get_by_label("Task")).to_have_value("put the apple")
            enter(page, "Task", "put the apple in the bowl")
            expect(headline(page)).to_have_text(re.compile("Holding: .*apple"))
