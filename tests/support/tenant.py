"""One namespace on the real control plane: its pods, its quota, and what gpugate holds against it."""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from threading import Event
from typing import Any

from support import objects
from support.api import Api, Json, Reply, becomes, eventually, path_of
from support.cases import quantity
from support.chart import CONFIG_MAPS
from support.server import Server

MEMORY = "nvidia.com/gpumem"
MEMORY_KEY = f"limits.{MEMORY}"
CARD_MIB = objects.CARDS["T4"][1]


def limits_of(pod: Json) -> dict[str, int]:
    """The first container's limits, as numbers."""
    return {name: int(quantity(text)) for name, text in pod["spec"]["containers"][0]["resources"]["limits"].items()}


class Tenant:
    def __init__(self, api: Api, name: str) -> None:
        self.api = api
        self.name = name
        self.pods_path = f"/api/v1/namespaces/{name}/pods"
        self.quotas_path = f"/api/v1/namespaces/{name}/resourcequotas"
        self.ledger_path = f"{CONFIG_MAPS}/gpugate-ledger-{name}"
        self._serial = count()

    @cached_property
    def operator(self) -> Api:
        """The sender of bursts."""
        return self.api.as_operator(self.name)

    def pod(self, mib: int = 100, name: str | None = None, **fields: Any) -> Json:
        """A pod that takes `mib` of one card."""
        return self.pod_with({"gpu": 1, "gpumem": mib}, name, **fields)

    def pod_with(self, limits: Json, name: str | None = None, **fields: Any) -> Json:
        return objects.pod(name or f"pod-{next(self._serial)}", limits, namespace=self.name, **fields)

    def create(self, mib: int = 100, name: str | None = None, **fields: Any) -> Json:
        return self.api.create(self.pod(mib, name, **fields))

    def try_create(self, mib: int = 100, name: str | None = None, **fields: Any) -> Reply:
        return self.api.try_create(self.pod(mib, name, **fields))

    def would_admit(self, mib: int) -> bool:
        return self.api.try_create(self.pod(mib), dry_run=True).ok

    def burst(self, size: int) -> list[Reply]:
        """Creates `size` pods of 100 MiB, all at once."""
        with ThreadPoolExecutor(size) as pool:
            return list(pool.map(self.operator.try_create, [self.pod() for _ in range(size)]))

    @contextmanager
    def steady_creates(self, mib: int, clients: int, pause: float = 0.02) -> Iterator[list[Reply]]:
        """Creates pods in the background. The list of replies grows until the block ends."""
        replies: list[Reply] = []
        done = Event()
        operator = self.operator

        def send() -> None:
            while not done.wait(pause):
                replies.append(operator.try_create(self.pod(mib)))

        with ThreadPoolExecutor(clients) as pool:
            senders = [pool.submit(send) for _ in range(clients)]
            try:
                yield replies
            finally:
                done.set()
        for sender in senders:
            sender.result()

    def limit(self, hard: int | Json, name: str = "budget", **spec: Any) -> Json:
        """Creates a quota, on memory if `hard` is a number, and waits for the quota controller's first count."""
        quota = objects.quota(name, {"gpumem": hard} if isinstance(hard, int) else hard, self.name, **spec)
        self.api.create(quota)
        eventually(lambda: self.api.get(path_of(quota))["status"].get("hard"), "the quota controller", interval=0.01)
        return quota

    def pods(self) -> list[Json]:
        return self.api.items(self.pods_path)

    def live_mib(self) -> int:
        """What the pods in the cluster add up to, worked out without gpugate."""
        live = [limits_of(pod) for pod in self.pods() if pod["status"]["phase"] not in ("Succeeded", "Failed")]
        return sum(limits["nvidia.com/gpu"] * limits[MEMORY] for limits in live)

    def shown(self, key: str = MEMORY_KEY, quota: str = "budget") -> int | None:
        """The quota's status.used."""
        used = self.api.get(f"{self.quotas_path}/{quota}")["status"].get("used", {})
        return int(quantity(used[key])) if key in used else None

    def charged(self, replica: Server) -> int | str:
        """The MiB that this replica counts, reservations included, as it tells a pod that is too large."""
        response = replica.validate(self.pod(CARD_MIB), dry_run=True)
        assert not response["allowed"], "the quota must be smaller than one card"
        figure = re.search(r"used (\d+) MiB", response["status"]["message"])
        return int(figure[1]) if figure else str(response["status"]["message"])

    def reservations(self) -> list[Json]:
        ledger = self.api.find(self.ledger_path)
        return list(json.loads(ledger["data"]["reservations"])) if ledger else []

    def await_convergence(self, replicas: list[Server], timeout: float = 40) -> None:
        """Waits until nothing is reserved, and every replica and status.used agree with the live pods."""

        def differences() -> Json:
            live = self.live_mib()
            views: Json = {f"replica {index}": self.charged(replica) for index, replica in enumerate(replicas)}
            views["status.used"] = self.shown()
            found = {who: f"{mib}, not {live}" for who, mib in views.items() if mib != live}
            return found | ({"reservations": left} if (left := self.reservations()) else {})

        becomes(differences, Json(), timeout)

    def fill(self) -> None:
        """Creates pods of 100 MiB until the quota refuses one."""
        for _ in range(CARD_MIB // 100):
            reply = self.try_create()
            if not reply.ok:
                break
        assert "exceeded quota" in reply.message, reply

    def clear(self) -> None:
        """Empties the namespace, which is much quicker than deleting it."""
        for workloads in ("deployments", "replicasets"):
            self.api.delete(f"/apis/apps/v1/namespaces/{self.name}/{workloads}")
        for path in (self.quotas_path, self.pods_path, self.ledger_path):
            self.api.delete(path)
        if "operator" in vars(self):
            self.operator.close()
