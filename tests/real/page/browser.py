"""Headless Chromium, and what a user does on the page."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.service.server import PATIENCE

FLAGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

expect.set_options(timeout=1000 * PATIENCE)


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH. Run .ci/install-tools."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


def settle(page):
    """Waits until the page has its answer to the last action."""
    expect(page.get_by_role("status", include_hidden=True)).to_be_empty()


def predict(page, text, model=None):
    if model:
        page.get_by_label("Model", exact=True).select_option(model)
    page.get_by_label("SMILES").fill(text)
    page.get_by_role("button", name="Predict", exact=True).click()
    settle(page)


def table(page, selector):
    rows = page.locator(f"{selector} tbody tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path().read_text("utf-8")
