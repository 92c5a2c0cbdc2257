"""Takes the README's screenshot: python -m tests.real.page.screenshot"""

import tempfile

from tests.real.page.browser import chromium, predict, settle
from tests.real.programs import REPOSITORY
from tests.service.server import running

MODEL = "logd"
MOLECULE = "CCCC[Sn](Cl)(CCCC)CCCC tributyltin chloride"


def main():
    with tempfile.TemporaryDirectory() as store, running(store) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1170, "height": 1400}, device_scale_factor=1.5)
        page.goto(server.url)
        settle(page)
        predict(page, MOLECULE, MODEL)
        page.locator('.contribution [data-atom="4"]').hover()
        clip = {"x": 0, "y": 0, "width": 1170, "height": page.locator("#card").bounding_box()["y"]}
        page.screenshot(path=REPOSITORY / "docs/images/page.png", clip=clip)


if __name__ == "__main__":
    main()
