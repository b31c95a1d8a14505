import shutil

import pytest

import vharmony as vh


@pytest.fixture
def write_page(tmp_path):
    """A function that writes the report of a result and returns its path."""

    def write_result(result):
        vh.write_report(result, tmp_path / "page.html")
        return tmp_path / "page.html"

    return write_result


@pytest.fixture(scope="module")
def finnish_page(finnish, tmp_path_factory):
    path = tmp_path_factory.mktemp("finnish") / "page.html"
    vh.write_report(finnish, path)
    return path


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the path, as `chromium`")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def open_page(browser):
    """A function that opens a page offline, and asserts no requests, no log output and no overflow."""
    context = browser.new_context(offline=True)

    def open_and_check(path, width=360):
        page = context.new_page()
        events = []
        page.set_viewport_size({"width": width, "height": 740})
        page.on("request", lambda request: events.append(request.url))
        for event_type in ("console", "pageerror", "dialog"):
            page.on(event_type, lambda event: events.append(str(event)))
        page.goto(path.as_uri())
        assert [event for event in events if not event.startswith(("data:", "file:"))] == []
        assert sum(event.startswith("file:") for event in events) == 1
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
        assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        return page

    yield open_and_check
    context.close()
