#!/usr/bin/env python3
"""Run the unit programs, the fuzz targets on their seeds, and the command-line tests.

A test's id is KIND.FILE.NAME, such as unit.test_arena.items_never_move. With filters, only the
tests whose id contains one of them are run.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
PROGRAM_TIMEOUT_SECONDS = 300
PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
TAP_PLAN = re.compile(r"^1\.\.(\d+)$", re.M)
# A result, and the lines that follow it up to the next one.
TAP_RESULT = re.compile(r"^(ok|not ok) \d+ (-|# SKIP) (\S+)(.*?)(?=^(?:ok|not ok) \d|\Z)",
                        re.M | re.S)


@dataclass(frozen=True)
class Result:
    test: str
    outcome: str
    detail: str = ""


@dataclass(frozen=True)
class Settings:
    build: Path
    filters: list[str]

    def selects(self, test: str) -> bool:
        return not self.filters or any(part in test for part in self.filters)


def run_program(command: list[Path]) -> tuple[str | None, str]:
    """Return why the program failed, or None, and all that it printed."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=PROGRAM_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error), ""
    failure = f"{command[0]} ended with status {done.returncode}" if done.returncode else None
    return failure, done.stdout.decode(errors="replace")


def run_unit(source: Path, settings: Settings) -> list[Result]:
    prefix = f"unit.{source.stem}"
    words = re.findall(r"\w+", source.read_text(encoding="utf-8", errors="replace"))
    if not any(settings.selects(f"{prefix}.{word}") for word in words):
        return []
    failure, output = run_program([settings.build / "tests" / source.stem])
    results = []
    for verdict, mark, name, detail in TAP_RESULT.findall(output):
        outcome = SKIPPED if mark != "-" else PASSED if verdict == "ok" else FAILED
        results.append(Result(f"{prefix}.{name}", outcome, detail))
    selected = [result for result in results if settings.selects(result.test)]
    # A crash leaves tests unreported, and a leak shows only in the exit status.
    planned = sum(map(int, TAP_PLAN.findall(output)))
    unexplained = failure and all(result.outcome != FAILED for result in results)
    if unexplained or not results or len(results) != planned:
        detail = f"{output}\n{failure or 'it ended'}, after {len(results)} of {planned} tests"
        selected.append(Result(prefix, FAILED, detail))
    return selected


def run_seeds(source: Path, settings: Settings) -> list[Result]:
    test = f"fuzz.{source.stem}.survives_its_seeds"
    if not settings.selects(test):
        return []
    folder = TESTS / "data" / source.stem.removeprefix("fuzz_")
    seeds = sorted(path for path in folder.rglob("*") if path.is_file())
    failure, output = run_program([settings.build / "tests" / source.stem, *seeds])
    last_input = output[max(output.rfind("replaying "), 0):]
    return [Result(test, FAILED, f"{last_input}\n{failure}") if failure else Result(test, PASSED)]


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from flatten(item)
        else:
            yield item


def run_module(source: Path, settings: Settings) -> list[Result]:
    loader = unittest.TestLoader()
    found = loader.discover(str(source.parent), pattern=source.name)
    if loader.errors:
        return [Result(f"cli.{source.stem}", FAILED, "\n".join(map(str, loader.errors)))]
    cases = [case for case in flatten(found) if settings.selects(f"cli.{case.id()}")]
    results = {case.id(): Result(f"cli.{case.id()}", PASSED) for case in cases}
    record = unittest.TestResult()
    record.buffer = True
    unittest.TestSuite(cases).run(record)

    surprises = [(case, "it was expected to fail") for case in record.unexpectedSuccesses]
    failures = record.errors + record.failures + surprises
    for outcome, entries in ((SKIPPED, record.skipped), (FAILED, failures)):
        for case, detail in entries:
            for name in affected_tests(case.id(), list(results)):
                earlier = results[name].detail if results[name].outcome == FAILED else ""
                text = f"{earlier}{case}\n{detail}" if outcome == FAILED else detail
                results[name] = Result(f"cli.{name}", outcome, text)
    return list(results.values())


def affected_tests(reported: str, names: list[str]) -> list[str]:
    """A report is about a test, one of its subtests, or the fixture of a class or module."""
    fixture = re.fullmatch(r"(?:setUp|tearDown)(?:Class|Module) \((.*)\)", reported)
    scope = f"{fixture[1] if fixture else reported.partition(' ')[0]}."
    return [name for name in names if f"{name}.".startswith(scope)] or names


KINDS: dict[str, Callable[[Path, Settings], list[Result]]] = {
    "unit/test_*.c": run_unit,
    "fuzz/fuzz_*.c": run_seeds,
    "cli/test_*.py": run_module,
}


def totals(results: list[Result]) -> str:
    counts = Counter(result.outcome for result in results)
    shown = [PASSED, FAILED, SKIPPED] if counts[SKIPPED] else [PASSED, FAILED]
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in shown)


def run_all(settings: Settings, jobs: int) -> list[Result]:
    results = []
    with ProcessPoolExecutor(jobs) as pool:
        pending = {source: pool.submit(run, source, settings)
                   for pattern, run in KINDS.items() for source in sorted(TESTS.glob(pattern))}
        for source, future in pending.items():
            of_file = future.result()
            if of_file:
                failed = any(result.outcome == FAILED for result in of_file)
                print(f"{'FAIL' if failed else 'ok':4}  {source.relative_to(TESTS)}"
                      f" ({len(of_file)})", flush=True)
            results += of_file
    return results


def report(results: list[Result]) -> None:
    for result in results:
        if result.outcome == FAILED:
            print(f"\n{'=' * 70}\nFAIL: {result.test}\n{result.detail.strip()}")
    print()
    reasons = Counter(result.detail.strip() for result in results if result.outcome == SKIPPED)
    for reason, count in sorted(reasons.items()):
        print(f"skipped ({count}): {reason or 'no reason given'}")
    print(totals(results))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("filters", nargs="*", metavar="FILTER")
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build",
                        help="the folder that holds tracegist and tests/")
    parser.add_argument("--update", action="store_true", help="rewrite the golden files")
    parser.add_argument("--jobs", type=int, default=os.environ.get("JOBS") or os.cpu_count(),
                        help="how many test files run at once")
    args = parser.parse_args()

    settings = Settings(args.build.resolve(), args.filters)
    os.environ["TRACEGIST_BINARY"] = str(settings.build / "tracegist")
    os.environ["TRACEGIST_UPDATE_GOLDEN"] = "1" if args.update else ""
    os.environ["CMOCKA_MESSAGE_OUTPUT"] = "TAP"
    os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")

    results = run_all(settings, args.jobs)
    if not results:
        parser.error(f"no test's id contains {' or '.join(args.filters)}")
    report(results)
    return int(any(result.outcome == FAILED for result in results))


if __name__ == "__main__":
    sys.exit(main())
