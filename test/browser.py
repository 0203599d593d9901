"""The console's page in a real Chromium."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# With no GPU, drawing every frame of the 3D view would take all the cores.
_SLOW_FRAMES = """if (location.pathname === "/view") {
  requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 500);
  cancelAnimationFrame = clearTimeout;
}"""


@contextlib.contextmanager
def chromium():
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


@contextlib.contextmanager
def opened(browser, address, *, draws=False, scale=1):
    """Unless it `draws`, the 3D view is a blank page, which costs next to nothing."""
    size = {"width": 1280, "height": 800}
    with browser.new_context(viewport=size, device_scale_factor=scale) as context:
        context.add_init_script(_SLOW_FRAMES)
        if not draws:
            context.route("**/view", lambda route: route.fulfill(content_type="text/html", body=""))
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        yield page
        assert not errors
