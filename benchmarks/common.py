"""Clocks, inputs and output for the benchmarks."""

import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from dbp.io.export import fasta_text
from dbp.parallel import cores
from dbp.protein import Protein

_FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(_FOLDER.name)


def processor() -> str:
    facts = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = re.search(r"model name\s*: (.*)", facts)
    flags = [flag for flag in ("avx2", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_int8") if flag in facts]
    return f"{name[1] if name else platform.processor()}, {cores()} cores, {' '.join(flags)}"


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def peak_megabytes(pid: int) -> float:
    """The most that a running process has held; outside Linux, what it holds now."""
    if sys.platform != "linux":
        return psutil.Process(pid).memory_info().rss / 1e6
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def command(*arguments: Any) -> tuple[float, float]:
    """The seconds and peak megabytes of one dbp command, from a cold start."""
    start, peak = time.perf_counter(), 0.0
    with open(SCRATCH / "log", "w") as log:
        process = subprocess.Popen([sys.executable, "-m", "dbp", *map(str, arguments)], stdout=log, stderr=log)
        while process.returncode is None:
            peak = max(peak, peak_megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
    if process.returncode:
        raise RuntimeError((SCRATCH / "log").read_text()[-2000:])
    return time.perf_counter() - start, peak


def fasta_file(name: str, proteins: Iterable[Protein]) -> Path:
    path = SCRATCH / f"{name}.fasta"
    path.write_text(fasta_text(proteins))
    return path


def show(what: str, value: str) -> None:
    print(f"  {what:<66}{value}", flush=True)


def compare(what: str, ours: float, peer: str, theirs: float) -> None:
    show(what, f"{ours:.4g} s; {peer} {theirs:.4g} s; {theirs / ours:.1f} times as fast")
