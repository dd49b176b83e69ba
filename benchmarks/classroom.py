"""Thirty sessions on one server: one scores a proteome, and the rest move a slider every 5 to 15 seconds."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.browser import press_until, start_walk, wait_until_idle
from benchmarks.common import peak_megabytes, show
from scripts.public_data import DATA
from tests.browser import choose, chromium, click, go_to, running_app, upload, visit

STARTS = [f"lambda={0.4 + n % 13 / 20:.2f}&log2C={n % 5 + 1}" for n in range(29)]
STEPS, PAUSE = 8, 10


def _label(student: int) -> str:
    return "λ" if student % 3 else "C: cost"


def _remote_student(url: str, student: int) -> list[float]:
    """A browser's half of the conversation without its drawing. The seconds until each step's page has arrived."""
    request, draw = BackMsg(), random.Random(student)
    request.rerun_script.page_name, request.rerun_script.query_string = "tune", STARTS[student]
    with connect(f"ws{url.removeprefix('http')}/_stcore/stream", proxy=None) as socket:

        def page() -> list[ForwardMsg]:
            socket.send(request.SerializeToString())
            replies = [ForwardMsg()]
            while not replies[-1].HasField("script_finished"):
                replies.append(ForwardMsg.FromString(socket.recv(60)))
            if sum(reply.delta.new_element.HasField("plotly_chart") for reply in replies) < 3:
                raise RuntimeError("Tune came back without its plots.")
            return replies

        sliders = (reply.delta.new_element.slider for reply in page())
        slider = next(slider for slider in sliders if slider.label.startswith(_label(student)))
        state, times = request.rerun_script.widget_states.widgets.add(id=slider.id), []
        for place in draw.sample(range(round((slider.max - slider.min) / slider.step)), STEPS):
            time.sleep(PAUSE * draw.uniform(0.5, 1.5))
            state.double_array_value.data[:] = [round(slider.min + place * slider.step, 2)]
            start = time.perf_counter()
            page()
            times.append(time.perf_counter() - start)
        return times


def _show_steps(what: str, times: np.ndarray) -> None:
    spread = f"median {np.median(times):.2f} s, 95th percentile {np.quantile(times, 0.95):.2f} s"
    show(f"{len(times)} steps {what}", f"{spread}, longest {times.max():.2f} s")


def _browser_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(True) if "chrom" in child.name())


def _lesson(in_chromium: int) -> None:
    with running_app(stdout=subprocess.DEVNULL) as (url, server), chromium() as browser:
        wait_until_idle(server.pid)
        students = [visit(browser, f"{url}/tune?{start}", 1280, 720) for start in STARTS[:in_chromium]]
        scorer = visit(browser, url)
        upload(scorer, "Or upload FASTA", DATA / "ecoli" / "proteome.fasta.gz")
        choose(scorer, "Model", "default")
        press_until(scorer, "Predict", "Scoring residues")
        began, drawing = time.perf_counter(), _browser_seconds()
        with ThreadPoolExecutor(len(STARTS)) as pool:
            remote = [pool.submit(_remote_student, url, student) for student in range(in_chromium, len(STARTS))]
            for student, page in enumerate(students):
                start_walk(page, _label(student), STEPS, PAUSE * 1000, 5)
            drawn = np.concatenate([page.evaluate("window.walk") for page in students]) / 1000
        _show_steps(f"in {in_chromium} Chromium sessions", drawn)
        if remote:
            _show_steps(f"in {len(remote)} sessions that do not draw", np.concatenate([r.result() for r in remote]))
        show("Cores that Chromium took", f"{(_browser_seconds() - drawing) / (time.perf_counter() - began):.1f}")
        show("The proteome meanwhile", scorer.get_by_text("Scoring residues").inner_text())
        click(scorer, "Cancel")
        errors = sum(page.get_by_test_id("stException").count() for page in [*students, scorer])
        go_to(students[0], "Predict")
        show("Pages with an error", str(errors))
        show("Signs of the scorer's data on another's Predict", str(students[0].get_by_text("proteome.fasta").count()))
        show("The server's peak", f"{peak_megabytes(server.pid):.0f} MB")


def classroom() -> None:
    """Students draw pages on their own computers, so the first run draws only a few here. The second draws them all."""
    _lesson(5)
    _lesson(len(STARTS))
