"""Starting the app and driving it in Chromium, for the tests and the benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from playwright.sync_api import Browser, Page, Position, expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=90_000)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_app(**options: Any) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    port = free_port()
    server = subprocess.Popen(
        [sys.executable, "-m", "dbp", "app", "--port", str(port), "--server.headless=true"], **options
    )
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 90
    try:
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health", timeout=5):
                break
            time.sleep(0.2)
        else:
            raise RuntimeError("The app did not start.")
        yield url, server
    finally:
        server.kill()
        server.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


def visit(browser: Browser, url: str, width: int = 1366, height: int = 900) -> Page:
    """A new visitor, with a session of their own."""
    page = browser.new_context(viewport={"width": width, "height": height}).new_page()
    page.set_default_timeout(90_000)
    page.goto(url)
    expect(page.locator("h1, h3").first).to_be_visible()
    return settled(page)


def settled(page: Page) -> Page:
    page.wait_for_timeout(400)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stException")).to_have_count(0, timeout=1_000)
    return page


def go_to(page: Page, title: str) -> None:
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settled(page)


def upload(page: Page, label: str, files: Any) -> None:
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label).first
    with page.expect_response(lambda response: "upload_file" in response.url):
        uploader.locator("input[type=file]").set_input_files(files)
    settled(page)


def choose(page: Page, label: str, option: str) -> None:
    page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True)).get_by_role("combobox").click()
    page.get_by_role("option", name=option).first.click()
    settled(page)


def click(page: Page, name: str) -> None:
    page.get_by_test_id("stMain").locator("button:visible").filter(has=page.get_by_text(name, exact=True)).first.click()
    settled(page)


def slider(page: Page, label: str) -> Any:
    return page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider").first


def open_row(page: Page, row: int) -> None:
    table, position = page.locator("[class*=st-key-table-]"), Position(x=40, y=52 + 35 * row)
    expect(table.locator("[role=gridcell]").first).to_be_attached()
    settled(page)
    table.hover(position=position)
    page.wait_for_timeout(300)  # the grid takes no click before it has seen the pointer
    table.click(position=position)


def downloaded(page: Page, name: str) -> bytes:
    with page.expect_download() as download:
        click(page, name)
    return download.value.path().read_bytes()
