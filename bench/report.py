"""The table that a run prints."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class MeasurementError(Exception):
    """A figure would be meaningless: an answer was wrong, or a program did not run."""


@dataclass(frozen=True)
class Row:
    figure: str
    target: str
    measured: str
    # None for a row that is only there to compare with.
    met: bool | None


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise MeasurementError(complaint)


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def table(rows: Iterable[Row]) -> str:
    verdicts = {True: "met", False: "**missed**", None: ""}
    lines = [f"| {row.figure} | {row.target} | {row.measured} | {verdicts[row.met]} |" for row in rows]
    return "\n".join(["| Figure | Target | Measured | Result |", "|---|---|---|---|", *lines])


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}, {memory:.0f} GiB, {system}"
