"""The sliders of the notebook on regions, as a reader meets them: under Voilà, in a browser."""

import base64
import io
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from matplotlib import colors, image
from playwright.sync_api import expect, sync_playwright

from psdverify.plot import style

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "admissible_regions.ipynb"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WINDOW_WIDTH, USABLE_WIDTH, PATIENCE_SECONDS = 1100, 150, 300

pytestmark = pytest.mark.skipif(
    not CHROMIUM and os.environ.get("CI") != "true", reason="Chromium is not on the PATH"
)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voila")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "voila", shutil.copy(NOTEBOOK, folder), "--no-browser"]
    command += ["--Voila.ip=127.0.0.1", f"--port={port}"]
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    log = folder / "log"
    with (
        log.open("w") as stream,
        subprocess.Popen(command, env=environment, stderr=stream) as server,
    ):
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while f":{port}/" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def page(address):
    assert CHROMIUM, "CI must install Chromium"
    # The page has to work without the internet.
    offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=offline)
        page = browser.new_page(viewport={"width": WINDOW_WIDTH, "height": 900})
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.goto(address)
        picture(page).wait_for()
        yield page
        browser.close()


def picture(page):
    return page.locator(".widget-output img")


def admissible_pixels(source):
    pixels = image.imread(io.BytesIO(base64.b64decode(source.partition(",")[2])))[..., :3]
    return np.isclose(pixels, colors.to_rgb(style.PALE_BLUE), atol=0.005).all(axis=2).sum()


def test_each_slider_is_wide_enough_to_use(page):
    tracks = [track.bounding_box() for track in page.locator(".widget-slider .noUi-base").all()]
    assert len(tracks) == 6
    for track in tracks:
        assert USABLE_WIDTH <= track["width"] <= WINDOW_WIDTH - track["x"]


def test_dragging_the_peak_narrower_shrinks_the_region(page):
    before = picture(page).get_attribute("src")
    slider = page.locator(".widget-slider", has_text="Peak width")
    slider.locator(".noUi-handle").drag_to(slider.locator(".widget-label"))
    expect(slider.locator(".widget-readout")).to_have_text("0.50")
    expect(picture(page)).not_to_have_attribute("src", before, timeout=1000 * PATIENCE_SECONDS)
    after = picture(page).get_attribute("src")
    assert 0 < admissible_pixels(after) < 0.8 * admissible_pixels(before)
