"""What the benchmarks share: generated inputs, measuring commands, and printing results."""

from __future__ import annotations

import hashlib
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

GENERATOR = Path(__file__).resolve().parent / "make_export.py"
MEGABYTE = 1_000_000


class BenchmarkError(Exception):
    """Nothing could be measured. A missed target is not an error."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float  # User and system.
    peak_megabytes: float  # Resident.


@dataclass(frozen=True)
class Bench:
    build: Path
    runs: int

    @property
    def tracegist(self) -> Path:
        return self.build / "tracegist"

    def export(self, megabytes: int, dialect: str = "frames") -> Path:
        """Return a generated export, which is kept until the generator changes."""
        folder = self.build / "bench"
        version = hashlib.sha256(GENERATOR.read_bytes()).hexdigest()[:8]
        stem = f"{dialect}-{megabytes}MB"
        path = folder / f"{stem}-{version}.xml"
        if not path.exists():
            print(f"generating {path}", flush=True)
            folder.mkdir(parents=True, exist_ok=True)
            for stale in folder.glob(f"{stem}-*"):
                stale.unlink()
            partial = path.with_suffix(".partial")
            run_once([sys.executable, GENERATOR, "--megabytes", str(megabytes),
                      "--dialect", dialect, partial])
            partial.rename(path)
        return path

    def measure(self, *commands: Sequence[str | Path]) -> list[Cost]:
        """Return each command's median CPU time and highest peak memory.

        The commands take turns, so that a change in the machine's load affects them alike. The
        first turn only fills the page cache.
        """
        turns = [[run_once(command) for command in commands] for _ in range(self.runs + 1)]
        return [Cost(statistics.median(cost.cpu_seconds for cost in costs),
                     max(cost.peak_megabytes for cost in costs)) for costs in zip(*turns[1:])]


def run_once(command: Sequence[str | Path]) -> Cost:
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as errors:
        # Linux counts the parent's memory in a child's peak, so a small parent must stand between.
        is_linux = sys.platform == "linux"
        parent = ["/usr/bin/time", "-f", "%M", "-o", peak.name] if is_linux else []
        child = subprocess.Popen(parent + words, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            errors.seek(0)
            raise BenchmarkError(f"{shlex.join(words)} ended with status {child.returncode}\n"
                                 + errors.read().decode(errors="replace").strip())
        peak_bytes = int(peak.read()) * 1024 if is_linux else usage.ru_maxrss
    return Cost(usage.ru_utime + usage.ru_stime, peak_bytes / MEGABYTE)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the heading. The first column is aligned left and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    print()
    for label, *cells in rows:
        aligned = [cell.rjust(width) for cell, width in zip(cells, widths[1:])]
        print("  ".join([label.ljust(widths[0]), *aligned]).rstrip())
