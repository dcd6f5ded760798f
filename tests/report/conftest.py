import os
import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if not path:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=path, args=QUIET, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def visit(browser):
    """Open a file, and fail on any request, console message, error or dialog, then or later."""
    pages, faults = [], []

    def open_page(path, scripts=True):
        pages.append(page := browser.new_page(offline=True, java_script_enabled=scripts))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.goto(path.as_uri())
        explorers = page.locator("#explorer").count()
        if explorers and scripts:
            page.wait_for_selector("#explorer")
        assert page.locator("script").count() == explorers <= 1
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    yield open_page
    for page in pages:
        assert not page.locator("img").count()
        page.close()
    assert not faults
