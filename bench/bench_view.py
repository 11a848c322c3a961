"""The page for the 100 MB export: its size, and its times in headless Chromium."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import MEGABYTE, Bench, BenchmarkError, print_table, verdict

HERE = Path(__file__).resolve().parent
LARGEST_MEGABYTES = 10
AIMS_MS = {"First paint": 1000, "Window": 100}


def judge(step: str, elapsed_ms: float) -> str:
    aims = [aim for start, aim in AIMS_MS.items() if step.startswith(start)]
    return f"under {aims[0]} ms: {verdict(elapsed_ms < aims[0])}" if aims else ""


def run(bench: Bench) -> None:
    export = bench.export(100)
    page = export.with_name("page.html").resolve()
    summary, view = bench.measure([bench.tracegist, "summary", export],
                                  [bench.tracegist, "view", export, "-o", page])
    megabytes = page.stat().st_size / MEGABYTE
    print_table([["Command", "CPU", "Against summary", "Peak", "Page", "Target"],
                 ["view", f"{view.cpu_seconds:.3f} s",
                  f"{view.cpu_seconds / summary.cpu_seconds:.1f}x", f"{view.peak_megabytes:.1f} MB",
                  f"{megabytes:.1f} MB",
                  f"{LARGEST_MEGABYTES} MB: {verdict(megabytes <= LARGEST_MEGABYTES)}"]])
    chromium = os.environ.get("TRACEGIST_CHROMIUM") or shutil.which("chromium")
    if not chromium or not (HERE.parent / "node_modules" / "playwright-core").exists():
        print("The page is not timed: that needs Chromium and playwright-core.")
        return
    done = subprocess.run(["node", HERE / "page_times.js", chromium, page, str(bench.runs)],
                          capture_output=True, text=True)
    if done.returncode != 0:
        raise BenchmarkError(f"the page could not be timed\n{done.stderr.strip()}")
    print_table([["In the page", "Elapsed", "Main thread's CPU", "Aim"],
                 *([step, f"{elapsed:.0f} ms", f"{cpu:.0f} ms", judge(step, elapsed)]
                   for step, elapsed, cpu in json.loads(done.stdout))])
