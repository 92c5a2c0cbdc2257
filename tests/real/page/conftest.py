from dataclasses import replace

import pytest

from atomunc_store.bundle import Provenance
from atomunc_store.store import ModelStore
from tests.models import random_bundle
from tests.pictures.reading import MARKUP, bundle_with
from tests.real.page.browser import chromium, settle
from tests.service.server import PATIENCE, running

CARD = f"""## Data {MARKUP}
Measured at **pH 7.4** by [a laboratory](https://example.org/paper), [or not](javascript:alert(1)).

| Rows | `RMSE` |
| --- | --- |
| {MARKUP} | 0.5 |

- First limit
- {MARKUP}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    store = ModelStore(folder)
    figures = {"test": {"y": {"n": 12, "mae": 0.3, "rmse": 0.4321, "coverage_90": 0.917}}}
    store.publish("demo", replace(random_bundle(1), provenance=Provenance(metrics=figures)))
    store.publish("pair", random_bundle(2, targets=("a", "b")))
    store.publish("whole", random_bundle(3, readout="molecule"))
    marked = bundle_with(name=f"={MARKUP}", units=f"unit{MARKUP}")
    store.publish("marked", replace(marked, provenance=Provenance(card=CARD)))
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with running(folder, default_model="demo", poll_seconds=0.1) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if a script does, or if anything is asked of another host."""
    faults, pages = [], []

    def open_page(server, **device):
        def check_address(request):
            if not request.url.startswith(server.url):
                faults.append(request.url)

        def check_console(message):
            # Refusals by the server are logged too, and many tests ask for one.
            if message.type == "error" and "Failed to load resource" not in message.text:
                faults.append(message.text)

        page = browser.new_page(**device)
        pages.append(page)
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check_address)
        page.on("console", check_console)
        page.goto(server.url)
        settle(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(visit, server):
    return visit(server)
