import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.page import page_of
from tests.support.processes import Services

PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def site(tmp_path_factory, topics):
    with Services(tmp_path_factory.mktemp("site")) as services:
        yield page_of(services.serve("--corpus", topics, "--http", ":0"))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not installed: run scripts/install-tools chromium"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """It fails on a script's error, a breach of the policy, or a request to another host."""
    faults = []
    options = {"viewport": {"width": 1400, "height": 900}}
    with browser.new_context(
        permissions=["clipboard-read", "clipboard-write"], **options
    ) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda it: faults.append(it.error))
        context.on("console", lambda it: "Failed to load" in it.text or faults.append(it.text))
        context.on("request", lambda it: "//127.0.0.1:" in it.url or faults.append(it.url))
        yield context.new_page()
    assert faults == []
