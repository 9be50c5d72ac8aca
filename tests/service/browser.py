"""Working the page in a test, which must end with a clean console."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from loadtest.browser import press
from tests.inputs.making import encoded, noise

PATIENCE_MS = 60_000  # Only stops a hang.
TILES = re.compile(r"https://tile\.openstreetmap\.org/\d+/\d+/\d+\.png")


@contextmanager
def opened(browser, url):
    """A browser logs each refused request, so a test lists those it expects in `page.refusals`.

    Requests for anything but `url` are answered here and never sent. They are in `page.outside`.
    """
    expect.set_options(timeout=PATIENCE_MS)
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page, errors = context.new_page(), []
        page.refusals, page.outside = set(), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda m: m.type in ("error", "warning") and errors.append(m.text))

        def intercept(route):
            page.outside.append(route.request.url)
            route.fulfill(body=encoded(noise(), "PNG"), content_type="image/png")

        context.route(re.compile(f"^(?!{re.escape(url)}/)http"), intercept)
        page.goto(url)
        yield page
        expected = [f"responded with a status of {status}" for status in page.refusals]
        assert [text for text in errors if not any(words in text for words in expected)] == []
        assert page.outside == []


def upload(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def choose(page, *files):
    """Paths, or what `upload` gives."""
    files = [f if isinstance(f, dict) else upload(f.name, f.read_bytes()) for f in files]
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose photos").click()
    chooser.value.set_files(files)


def pin_position(page):
    return tuple(float(page.get_by_label(name).input_value()) for name in ("Latitude", "Longitude"))


def downloaded(page, form):
    with page.expect_download() as download:
        press(page, f"Download {form}")
    return download.value.path().read_text()
