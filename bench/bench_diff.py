"""How often `diff --exec` cries wolf, and how often it names a function that is 40% slower."""

from __future__ import annotations

import json
import shlex
import subprocess
from pathlib import Path

from harness import Bench, print_table, run_once, verdict

COMPARISONS = 20
MOST_ALARMS = 1
FEWEST_FOUND = 18
SOURCE = Path(__file__).resolve().parents[1] / "tests" / "programs" / "three_phases.c"


def changes(bench: Bench, before: str, after: str) -> set[tuple[str, str]]:
    """Return the name and verdict of everything that one comparison calls a change."""
    report = json.loads(subprocess.run(
        [str(bench.tracegist), "diff", "--json", "--runs", "10", "--exec", before, after],
        check=True, stdout=subprocess.PIPE).stdout)
    rows = [report, *(row for key in ("changes", "total_changes", "waits") for row in report[key])]
    return {(row.get("function") or row.get("name") or "all", row["verdict"]) for row in rows
            if row["verdict"] in ("slower", "faster")}


def run(bench: Bench) -> None:
    program = bench.build / "bench" / "three_phases"
    program.parent.mkdir(parents=True, exist_ok=True)
    run_once(["cc", "-O2", "-g", "-o", program, SOURCE])
    same, slower = (shlex.join([str(program), percent]) for percent in ("100", "140"))
    alarms = sum(bool(changes(bench, same, same)) for _ in range(COMPARISONS))
    found = sum(("layout", "slower") in changes(bench, same, slower) for _ in range(COMPARISONS))
    print_table([
        ["10 runs a side", "comparisons", "target", ""],
        ["any alarm, same program", f"{alarms} of {COMPARISONS}", f"at most {MOST_ALARMS}",
         verdict(alarms <= MOST_ALARMS)],
        ["40% slower function named", f"{found} of {COMPARISONS}", f"at least {FEWEST_FOUND}",
         verdict(found >= FEWEST_FOUND)]])
