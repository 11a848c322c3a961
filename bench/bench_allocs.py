"""`tracegist record --allocs` beside heaptrack, and the memory that reading a recording takes."""

import resource
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness import MEGABYTE, Bench, print_table, run_once, verdict

SOURCE = Path(__file__).resolve().parent / "malloc_loop.c"
PAIRS = 5_000_000
MOST_SHARE_OF_HEAPTRACK = 0.5
MOST_SAMPLED_SLOWDOWN = 1.5
MOST_READING_GROWTH = 1.5


@dataclass(frozen=True)
class Timing:
    loop_seconds: float  # CPU time of the loop, by the program's own clock.
    cpu_seconds: float  # Of all processes, the recorder's included.
    wall_seconds: float


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_once(command: list[str]) -> Timing:
    cpu, wall = children_cpu_seconds(), time.monotonic()
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return Timing(float(words[words.index("loop") + 1]), children_cpu_seconds() - cpu,
                  time.monotonic() - wall)


def median(timings: tuple[Timing, ...]) -> Timing:
    return Timing(statistics.median(timing.loop_seconds for timing in timings),
                  statistics.median(timing.cpu_seconds for timing in timings),
                  statistics.median(timing.wall_seconds for timing in timings))


def run(bench: Bench) -> None:
    if sys.platform != "linux" or shutil.which("heaptrack") is None:
        print("skipped: it needs Linux and heaptrack")
        return
    folder = bench.build / "bench"
    folder.mkdir(exist_ok=True)
    program = str(folder / "malloc_loop")
    run_once(["cc", "-O2", "-g", "-fomit-frame-pointer", SOURCE, "-o", program])
    whole, tenth = folder / "allocs.tgist", folder / "allocs-tenth.tgist"
    record = [str(bench.tracegist), "record", "--quiet", "-o"]
    recorders: dict[str, list[str]] = {
        "alone": [],
        "record --allocs": [*record, str(whole), "--allocs", "--"],
        "record --allocs-sampled": [*record, str(tenth), "--allocs-sampled", "--"],
        "heaptrack": ["heaptrack", "-o", str(folder / "heaptrack")],
    }
    turns = [[time_once([*recorder, program, str(PAIRS)]) for recorder in recorders.values()]
             for _ in range(bench.runs + 1)]
    timings = [median(column) for column in zip(*turns[1:])]
    alone, exact, sampled, heaptrack = timings
    print_table([["Recorder", "Loop's CPU", "Slowdown", "All CPU", "Wall"]] + [
        [name, f"{timing.loop_seconds:.3f} s", f"{timing.loop_seconds / alone.loop_seconds:.1f}x",
         f"{timing.cpu_seconds:.2f} s", f"{timing.wall_seconds:.2f} s"]
        for name, timing in zip(recorders, timings)])

    run_once([*record, tenth, "--allocs", "--", program, str(PAIRS // 10)])
    costs = bench.measure(*([record[0], "allocs", str(file)] for file in (tenth, whole)))
    print_table([["allocs on", "File", "CPU", "Peak"]] + [
        [f"{pairs:,} pairs", f"{file.stat().st_size / MEGABYTE:.1f} MB",
         f"{cost.cpu_seconds:.2f} s", f"{cost.peak_megabytes:.0f} MB"]
        for pairs, file, cost in zip((PAIRS // 10, PAIRS), (tenth, whole), costs)])

    def share(field: str) -> float:
        base: float = getattr(alone, field)
        return float(getattr(exact, field) - base) / float(getattr(heaptrack, field) - base)

    print_table([["Target", "Measured", "Limit", ""]] + [
        [name, f"{measured:.2f}", f"{limit}", verdict(measured <= limit)]
        for name, measured, limit in [
            ("Exact over heaptrack, the loop's added CPU", share("loop_seconds"),
             MOST_SHARE_OF_HEAPTRACK),
            ("Exact over heaptrack, all added CPU", share("cpu_seconds"), MOST_SHARE_OF_HEAPTRACK),
            ("Exact over heaptrack, added wall time", share("wall_seconds"),
             MOST_SHARE_OF_HEAPTRACK),
            ("Sampled over alone, the loop's CPU", sampled.loop_seconds / alone.loop_seconds,
             MOST_SAMPLED_SLOWDOWN),
            ("Memory for reading ten times the events",
             costs[1].peak_megabytes / costs[0].peak_megabytes, MOST_READING_GROWTH)]])
