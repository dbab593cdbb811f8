"""Runs the benchmark's parts and prints one Markdown table. Progress goes to standard error."""

import argparse
import signal
import sys
import tempfile
import time
from pathlib import Path

from support.api import ApiError
from support.control_plane import MissingToolError

from bench import budgets, creates, fidelity, neighbours, reviews, scale, soak
from bench.report import MeasurementError, Row, hardware, progress, table

PARTS = {
    "reviews": reviews.measure,
    "scale": scale.measure,
    "fidelity": fidelity.measure,
    "creates": creates.measure,
    "budgets": budgets.measure,
    "neighbours": neighbours.measure,
    "soak": soak.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench",
        description="Measures gpugate on loopback. GPUGATE and GPUGATE_FLOOR override the binaries in build/.",
        epilog="A missed target is a result. The exit status is 1 only if a part could not be measured.",
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="small sizes and one round, to try the benchmark itself")
    arguments = parser.parse_args()
    # Unwinding stops the servers and removes their files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    began = time.monotonic()
    rows: list[Row] = []
    complete = True
    for name in (name for name in PARTS if name in arguments.only):
        progress(f"{name} (at {time.monotonic() - began:.0f} s)")
        try:
            with tempfile.TemporaryDirectory(prefix="gpugate-bench-") as directory:
                rows += PARTS[name](Path(directory), arguments.quick)
        # The tests' helpers report a timeout or a dead server as a failed assertion.
        except (MeasurementError, MissingToolError, ApiError, AssertionError, OSError) as error:
            progress(f"  failed: {error}")
            rows.append(Row(f"Part `{name}`", "", "not measured: see the error above", False))
            complete = False
    print(table(rows))
    print(f"\nHardware: {hardware()}. The run took {time.monotonic() - began:.0f} s.")
    if arguments.quick:
        print("This was a --quick run: its figures mean nothing.")
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
