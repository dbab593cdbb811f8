"""What /proc says about a process, and which cores it gets."""

import os
import re
from pathlib import Path

from bench.report import require


def cpu_seconds(pid: int) -> float:
    """User and system time of all threads. schedstat counts nanoseconds, where stat counts 10 ms ticks."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def resident_mib(pid: int) -> float:
    return _status_mib(pid, "VmRSS")


def peak_resident_mib(pid: int) -> float:
    """The kernel's high-water mark since the process started, so no short peak is missed."""
    return _status_mib(pid, "VmHWM")


def _status_mib(pid: int, field: str) -> float:
    (kib,) = re.findall(rf"^{field}:\s*(\d+) kB$", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return int(kib) / 1024


def on_server_core() -> list[str]:
    return _pinned(0)


def on_client_core() -> list[str]:
    return _pinned(-1)


def _pinned(position: int) -> list[str]:
    cores = sorted(os.sched_getaffinity(0))
    require(len(cores) >= 2, "the server and its load need a core each")
    return ["taskset", "-c", str(cores[position])]
