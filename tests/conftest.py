"""A real browser for the tests that ask for `page`."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

BROWSERS = ("chromium", "chromium-browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skipping_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skipping_in_ci((yield))


def _no_skipping_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped when CI is set. {report.longrepr[2]}"
    return report


# Playwright keeps an event loop running, which must not outlive the tests that use it.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("there is no chromium on PATH; on Debian, run: apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or if anything is asked of another host."""
    faults = []

    def is_elsewhere(url):
        return urlsplit(url).hostname not in (None, "localhost", "127.0.0.1", "::1")

    def refuse(route):
        faults.append(f"a request to {route.request.url}")
        route.abort()

    context = browser.new_context()
    context.set_default_timeout(20_000)
    context.route(is_elsewhere, refuse)
    context.on("weberror", lambda error: faults.append(f"a script error: {error.error}"))
    yield context.new_page()
    context.close()
    assert not faults
