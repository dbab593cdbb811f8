"""Finds the gpugate binary and runs its one-shot commands."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"

_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")


def gpugate_path() -> Path:
    """$GPUGATE, else the release build."""
    path = Path(os.environ.get("GPUGATE") or ROOT / "build" / "gpugate").absolute()
    if not path.is_file():
        raise FileNotFoundError(f"{path} does not exist: run ./dev test, or set GPUGATE to a built binary")
    return path


def version() -> str:
    return str(re.findall(r"^version: (.*)$", (ROOT / "charts/gpugate/Chart.yaml").read_text(), re.MULTILINE)[0])


def clean_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """An environment that leads to no cluster of the developer's, ~/.kube/config included."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in ("KUBECONFIG", "NO_COLOR")
        and not name.startswith("KUBERNETES_SERVICE_")
        and not name.lower().endswith("_proxy")
    }
    return {**inherited, "HOME": "/nonexistent", **(extra or {})}


def has_sanitizer_report(stderr: str) -> bool:
    return _SANITIZER_REPORT.search(stderr) is not None


@dataclass(frozen=True)
class Outcome:
    code: int
    stdout: str
    stderr: str

    def json(self) -> Any:
        assert self.stdout, f"exit {self.code} with no output: {self.stderr}"
        return json.loads(self.stdout)

    @property
    def results(self) -> list[dict[str, Any]]:
        """The results of `check -o json`."""
        return list(self.json()["results"])


def run(
    *arguments: str | Path,
    stdin: str | bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: float = 60,
) -> Outcome:
    """Runs gpugate to its end. A crash, or output that is not UTF-8, fails the caller."""
    done = subprocess.run(
        [gpugate_path(), *arguments],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        env=clean_environment(env),
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
        check=False,
    )
    stderr = done.stderr.decode()
    assert done.returncode >= 0, f"gpugate died of signal {-done.returncode}: {stderr}"
    assert not has_sanitizer_report(stderr), stderr
    return Outcome(done.returncode, done.stdout.decode(), stderr)
