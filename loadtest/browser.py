"""Real Chromium on the web page, for tests and benchmarks. It reaches only loopback."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

_NAMES = "chromium", "chromium-browser", "google-chrome"
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not CHROMIUM:
        raise SystemExit("This needs Chromium on PATH.")
    with sync_playwright() as playwright:
        options = [_OFFLINE, "--no-proxy-server", "--disable-quic", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=options)


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()
