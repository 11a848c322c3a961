#!/usr/bin/env python3
"""Run the benchmarks. A missed target is printed, and never changes the exit status.

The benchmark NAME is the module bench_NAME.py in this folder, with a function run(bench).
"""

import argparse
import importlib
import os
import platform
import sys
from pathlib import Path

from harness import Bench, BenchmarkError

FOLDER = Path(__file__).resolve().parent


def main() -> None:
    known = sorted(path.stem.removeprefix("bench_") for path in FOLDER.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"some of: {', '.join(known)}; by default all")
    parser.add_argument("--build", type=Path, default=FOLDER.parent / "build",
                        help="the folder that holds tracegist; inputs are kept in its bench/")
    parser.add_argument("--runs", type=int, default=5, help="measured runs of each command")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    for name in args.names:
        if name not in known:
            parser.error(f"there is no benchmark {name}; choose from {', '.join(known)}")

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores. CPU is user + system,"
          f" the median of {args.runs} interleaved runs.\nPeak is the highest resident memory."
          " 1 MB is 10^6 bytes.")
    bench = Bench(args.build.resolve(), args.runs)
    for name in args.names or known:
        module = importlib.import_module(f"bench_{name}")
        print(f"\n{name}: {module.__doc__}", flush=True)
        try:
            module.run(bench)
        except BenchmarkError as error:
            sys.exit(f"{name}: {error}")


if __name__ == "__main__":
    main()
