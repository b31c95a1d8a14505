"""Write the README's screenshot: the top of the report on `finnish`. Requires `chromium` on PATH.

.venv/bin/python scripts/screenshot_report.py
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import vharmony as vh

IMAGE_PATH = Path(__file__).resolve().parents[1] / "docs" / "images" / "report.png"
VIEWPORT_WIDTH = 820


def main() -> None:
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        report_path = Path(directory, "finnish.html")
        vh.write_report(vh.diagnose("finnish"), report_path)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": VIEWPORT_WIDTH, "height": 2000}, device_scale_factor=1.5)
        page.goto(report_path.as_uri())
        clip_height = page.locator("#features").first.evaluate(
            "section => section.getBoundingClientRect().bottom"
        )
        screenshot = page.screenshot(clip={"x": 0, "y": 20, "width": VIEWPORT_WIDTH, "height": clip_height})
    Image.open(io.BytesIO(screenshot)).quantize(256, Image.Quantize.MAXCOVERAGE).save(
        IMAGE_PATH, optimize=True
    )


if __name__ == "__main__":
    main()
