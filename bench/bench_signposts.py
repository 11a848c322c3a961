"""A begin and end pair of the signpost library, against one call of clock_gettime."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

from harness import Bench, print_table, run_once, verdict

FOLDER = Path(__file__).resolve().parent
IDLE_TARGET, RECORDED_TARGET = 0.25, 8


def measure(command: list[str], runs: int) -> list[float]:
    """Return the medians of the program's figures, or nothing if the command is refused."""
    figures = []
    for _ in range(runs):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            print(done.stderr.strip())
            return []
        figures.append([float(word) for word in done.stdout.splitlines()[0].split()[1:]])
    return [statistics.median(column) for column in zip(*figures)]


def run(bench: Bench) -> None:
    if sys.platform != "linux":
        print("skipped: on Apple's systems a signpost is an os_signpost")
        return
    (bench.build / "bench").mkdir(exist_ok=True)
    program, recording = (str(bench.build / "bench" / name)
                          for name in ("signpost_cost", "signposts.tgist"))
    run_once(["cc", "-O2", f"-I{FOLDER.parent}/include", FOLDER / "signpost_cost.c",
              f"-L{bench.build}", f"-Wl,-rpath,{bench.build}", "-ltracegist-signpost",
              "-o", program])
    rows = [["Listener", "Clock", "Pair", "Ratio", "With arguments", "Ratio", "Target", "Recorded"]]
    for sampler in ("", "perf", "timer"):
        record = [str(bench.tracegist), "record", "--sampler", sampler, "-o", recording, "--"]
        figures = measure([*(record if sampler else []), program], bench.runs)
        if not figures:
            continue
        sent, clock, plain, rich = figures
        target, kept = IDLE_TARGET, ""
        if sampler:
            report = subprocess.check_output([bench.tracegist, "signposts", recording, "--json"])
            target, kept = RECORDED_TARGET, f"{json.loads(report)['count']} of {sent:.0f}"
        rows.append([sampler or "nobody", f"{clock:.1f} ns", f"{plain:.1f} ns",
                     f"{plain / clock:.2f}", f"{rich:.1f} ns", f"{rich / clock:.2f}",
                     f"{target}: {verdict(max(plain, rich) <= target * clock)}", kept])
    print_table(rows)
