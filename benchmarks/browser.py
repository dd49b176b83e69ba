"""One visitor's waits, in Chromium."""

import subprocess
import time
from functools import partial

import numpy as np
import psutil
from playwright.sync_api import Page, expect

from benchmarks.common import fasta_file, peak_megabytes, seconds, show
from benchmarks.fronts import two_classes, unseen
from dbp.protein import Protein
from tests.browser import chromium, go_to, open_row, running_app, slider, upload, visit

# Walks a slider up and down, and notes the milliseconds from each key press to the frame with the new ROC curves.
_WALK = """(handle, [steps, pause, stride]) => {
  const curves = () => [...document.querySelectorAll('.st-key-roc .js-line')].map(p => p.getAttribute('d')).join();
  const sleep = ms => new Promise(done => setTimeout(done, ms));
  window.walk = (async () => {
    const times = [];
    for (let step = 0; step < steps; step++) {
      await sleep(pause * (0.5 + Math.random()));
      const key = Math.floor(step / stride) % 2 ? 'ArrowRight' : 'ArrowLeft';
      const before = curves(), start = performance.now();
      for (const type of ['keydown', 'keyup']) handle.dispatchEvent(new KeyboardEvent(type, {key, bubbles: true}));
      const redrawn = Promise.withResolvers();
      const watcher = new MutationObserver(() => [before, ''].includes(curves()) || redrawn.resolve());
      watcher.observe(document.body, {subtree: true, childList: true, attributeFilter: ['d']});
      await Promise.race([redrawn.promise, sleep(20000)]);
      watcher.disconnect();
      await new Promise(requestAnimationFrame);
      times.push(performance.now() - start);
    }
    return times;
  })();
}"""


def start_walk(page: Page, label: str, steps: int, pause_ms: int, stride: int) -> None:
    expect(page.locator(".st-key-roc .js-line").first).to_be_attached()
    slider(page, label).evaluate(_WALK, [steps, pause_ms, stride])


def wait_until_idle(pid: int) -> None:
    while psutil.Process(pid).cpu_percent(1) > 10:
        pass


def press_until(page: Page, button: str, text: str) -> None:
    page.get_by_role("button", name=button).first.click()
    page.get_by_text(text).first.wait_for()


def app() -> None:
    with running_app(stdout=subprocess.DEVNULL) as (url, server), chromium() as browser:
        wait_until_idle(server.pid)
        for kind, query in (("precomputed at start-up", ""), ("computed on demand", "?validation=Folds+by+family")):
            page = visit(browser, f"{url}/tune{query}")
            for label, steps in (("λ", 15), ("C: cost", 6)):  # no value is visited twice
                start_walk(page, label, steps, 500, steps)
                show(f"Tune, {label}, {kind}", f"median {np.median(page.evaluate('window.walk')):.0f} ms")
            page.context.close()
        show("The server's peak so far", f"{peak_megabytes(server.pid):.0f} MB")
        for count in (10, 100):
            page = visit(browser, url)
            upload(page, "Or upload FASTA", fasta_file("some", unseen(count)))
            show(f"Predict, {count} proteins", f"{seconds(partial(press_until, page, 'Predict', 'Like what')):.1f} s")

        long = Protein("titin_sized", "".join(protein.sequence for protein in unseen(300))[:36_000])
        page = visit(browser, url)
        upload(page, "Or upload FASTA", fasta_file("long", [*unseen(1), long]))
        press_until(page, "Predict", "Like what")
        for row, protein in [*enumerate([*unseen(1), long])] * 2:
            open_row(page, row)
            start = time.perf_counter()
            page.get_by_test_id("stMetricValue").get_by_text(f"{len(protein.sequence):,}", exact=True).wait_for()
            show(f"Opening a protein of {len(protein.sequence):,} residues", f"{time.perf_counter() - start:.2f} s")
            page.wait_for_timeout(1_000)
        for title in ("Features", "Learn", "Benchmark"):
            show(f"Opening {title}", f"{seconds(partial(go_to, page, title)) - 0.4:.1f} s")
        for count in (20, 200):
            page = visit(browser, f"{url}/train")
            for label, path in zip(("Positive proteins", "Negative proteins"), two_classes(count), strict=True):
                upload(page, label, path)
            audit = seconds(partial(press_until, page, "Audit the data", "3. Train"))
            show(
                f"Train, {count} proteins",
                f"audit {audit:.1f} s, training {seconds(partial(press_until, page, 'Train', '4. Results')):.1f} s",
            )
        show("The server's peak", f"{peak_megabytes(server.pid):.0f} MB")
