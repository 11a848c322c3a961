"""`tracegist summary` on large exports, beside expat merely checking that they are XML."""

from harness import Bench, print_table, verdict

PEAK_LIMITS = {100: 32, 1000: 160}  # By the size of the export; both in megabytes.
LEAST_SPEEDUP = 8
# Growth counts as linear while a byte of the large export costs at most this many of the small.
GROWTH_LIMIT = 1.25


def run(bench: Bench) -> None:
    commands = [[*program, str(bench.export(megabytes))] for megabytes in PEAK_LIMITS
                for program in ([str(bench.tracegist), "summary"], ["xmlwf", "-r"])]
    costs = bench.measure(*commands)

    measured = [["Export", "summary CPU", "summary peak", "xmlwf -r CPU", "xmlwf -r peak"]]
    targets = [["Target", "Measured", "Limit", ""]]
    seconds_per_megabyte = []
    for (megabytes, peak_limit), ours, expat in zip(PEAK_LIMITS.items(), costs[::2], costs[1::2]):
        size = f"{megabytes} MB"
        speedup = expat.cpu_seconds / ours.cpu_seconds
        seconds_per_megabyte.append(ours.cpu_seconds / megabytes)
        measured.append([size, f"{ours.cpu_seconds:.3f} s", f"{ours.peak_megabytes:.1f} MB",
                         f"{expat.cpu_seconds:.3f} s", f"{expat.peak_megabytes:.1f} MB"])
        targets.append([f"CPU against xmlwf, {size}", f"1/{speedup:.1f}", f"1/{LEAST_SPEEDUP}",
                        verdict(speedup >= LEAST_SPEEDUP)])
        targets.append([f"Peak memory, {size}", f"{ours.peak_megabytes:.1f} MB", f"{peak_limit} MB",
                        verdict(ours.peak_megabytes <= peak_limit)])
    growth = seconds_per_megabyte[-1] / seconds_per_megabyte[0]
    targets.append(["CPU per byte, large against small", f"{growth:.2f}", f"{GROWTH_LIMIT}",
                    verdict(growth <= GROWTH_LIMIT)])
    print_table(measured)
    print_table(targets)
