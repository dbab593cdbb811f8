"""Sends one review to one server with wrk, for a time or for a count."""

import itertools
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support.lifelike import encode
from support.objects import Object
from support.server import HOST

from bench import review
from bench.process import on_client_core
from bench.programs import installed
from bench.report import require

CONNECTIONS = 16
ALLOWED = '"allowed":true'
ALLOWED_WITH_UID = (ALLOWED, f'"uid":"{review.REQUEST_UID_PREFIX}')
PATCHED = (*ALLOWED_WITH_UID, '"patch":"')

# A UID that came again could be answered from what the server remembers of it.
_first_serials = itertools.count(10**8, 10**8)


@dataclass(frozen=True)
class Load:
    port: int
    path: str
    sent: Object
    # Texts that every answer must contain.
    wanted: Sequence[str]

    def run(self, seconds: int, most: int = 0) -> int:
        """Returns the number of answers, all of them right. With `most`, it stops once it has that many."""
        with tempfile.NamedTemporaryFile(prefix="gpugate-review-") as body:
            body.write(encode(self.sent))
            body.flush()
            command = [*on_client_core(), installed("wrk", "the Debian package wrk"), "--threads=1", "--timeout=10s"]
            command += [f"--connections={CONNECTIONS}", f"--duration={seconds}s"]
            command += [f"--script={Path(__file__).with_name('load.lua')}", f"https://{HOST}:{self.port}{self.path}"]
            command += ["--", body.name, review.SERIAL, review.NAME, str(next(_first_serials)), str(most), *self.wanted]
            output = _output_of(command)
        require("\nresult " in output, f"wrk failed: {output}")
        answered, wrong, example = output.partition("\nresult ")[2].split(" ", 2)
        require(int(wrong) == 0, f"{wrong} wrong or lost answers from {self.path}, such as: {example}")
        require(int(answered) >= max(most, 1), f"only {answered} answers from {self.path} in {seconds} s")
        return int(answered)


def _output_of(command: Sequence[str]) -> str:
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            lines.append(line)
            if line == "enough\n":
                process.send_signal(signal.SIGINT)
    return "".join(lines)
