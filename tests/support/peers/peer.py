"""What the trials need of a real scheduler."""

import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

import yaml

from support.api import Json, eventually
from support.control_plane import ControlPlane
from support.fleets import Machine, Maker


class Record(NamedTuple):
    """What a scheduler set aside for a pod. `cards` is None if it names none."""

    devices: int
    mib: int
    cores: int
    cards: set[str] | None


def installed(name: str) -> Path:
    return Path(os.environ["GPUGATE_PEERS"], name)


def whole_devices(pod: Json, machine: Machine) -> Record:
    count = int(pod["spec"]["containers"][0]["resources"]["limits"][machine.resource])
    return Record(count, count * machine.mib, count * machine.cores, None)


def read_record(text: str) -> Record:
    """HAMi and Volcano write "id,type,memory,cores:" for each device, and a semicolon after each container."""
    devices = [device.split(",") for device in text.replace(";", "").split(":") if device]
    mib, cores = (sum(int(device[field]) for device in devices) for field in (2, 3))
    return Record(len(devices), mib, cores, {device[0].partition("[")[0] for device in devices})


class Peer(ABC):
    """Use as a context manager. Its processes listen on loopback, and know the test's kubeconfig and no other."""

    scheduler: str
    kinds: Sequence[Maker]

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.api = plane.api
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.kill()
            process.wait()

    def spawn(self, name: str, program: str | Path, *flags: str) -> None:
        environment = self.plane.environment(KUBECONFIG=str(self.plane.kubeconfig))
        with (self.plane.directory / f"{name}.log").open("ab") as log:
            self._processes[name] = subprocess.Popen(
                [program, *flags], stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
            )

    def assert_running(self) -> None:
        for name, process in self._processes.items():
            assert process.poll() is None, (self.plane.directory / f"{name}.log").read_text()[-3000:]

    def write(self, name: str, document: Json) -> Path:
        path = self.plane.directory / name
        path.write_text(yaml.safe_dump(document))
        return path

    def install_crds(self, folder: Path, first: Json) -> None:
        """`first` is an object of one of them, whose creation shows that they are served."""
        for path in sorted(folder.glob("*.yaml")):
            self.api.create(next(each for each in yaml.safe_load_all(path.read_text()) if each))
        eventually(lambda: self.api.try_create(first).ok, "the new types")

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def random_pod(self, name: str, random: Random) -> Json: ...

    @abstractmethod
    def record_of(self, pod: Json, machine: Machine) -> Record: ...

    @abstractmethod
    def is_free_to_choose(self, pod: Json, forecast: Machine, chosen: Machine, held: dict[str, list[Record]]) -> bool:
        """Whether the scheduler's own rules, as far as they concern GPUs, leave the two nodes equal."""

    def await_fleet(self, fleet: Sequence[Machine]) -> None:  # noqa: B027
        """Returns once the scheduler knows the cards, if that takes it longer than a watch."""

    def play_the_node(self, pod: Json) -> None:  # noqa: B027
        """Does for a pod what only a real node would."""
