"""Namespaces on the real control plane that share a budget."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from support import objects
from support.api import Api, Json, Reply, collection_path, eventually
from support.chart import CONFIG_MAPS
from support.crds import GPU_BUDGET
from support.tenant import Tenant

BUDGETS = collection_path(*GPU_BUDGET)
COPIES = "/apis/gpugate.io/v1alpha1/appliedgpubudgets"


class Team:
    """The budget and the namespaces' `team` label both have its name."""

    def __init__(self, api: Api, name: str, new_tenant: Callable[[Json], Tenant]) -> None:
        self.api = api
        self.name = name
        self.path = f"{BUDGETS}/{name}"
        self.ledger_path = ""
        self.members: list[Tenant] = []
        self._new_tenant = new_tenant

    def add_member(self) -> Tenant:
        self.members.append(self._new_tenant({"team": self.name}))
        return self.members[-1]

    def budget(self, hard: Json) -> Json:
        return objects.budget(self.name, hard, self.name)

    def limit(self, hard: int | Json) -> None:
        """Creates the budget, on MiB if `hard` is a number. The chart must be installed."""
        budget = self.budget({"gpumem": hard} if isinstance(hard, int) else hard)
        eventually(lambda: self.api.try_create(budget).ok, "the budget's type")
        self.ledger_path = f"{CONFIG_MAPS}/gpugate-ledger-budget.{self.api.get(self.path)['metadata']['uid']}"

    def status(self) -> Json:
        return dict(self.api.get(self.path).get("status", {}))

    def condition(self, name: str) -> Json:
        return next((each for each in self.status().get("conditions", []) if each["type"] == name), {})

    def copies(self) -> dict[str, Json]:
        """By namespace."""
        own = (each for each in self.api.items(COPIES) if each["metadata"]["name"] == self.name)
        return {each["metadata"]["namespace"]: each for each in own}

    def burst(self, each: int) -> list[Reply]:
        """Creates that many pods of 100 MiB in every namespace, all at once."""
        pods = [member.pod() for _ in range(each) for member in self.members]
        with ThreadPoolExecutor(len(pods)) as pool:
            return list(pool.map(self.members[0].operator.try_create, pods))

    def pod_counts(self) -> list[int]:
        return [len(member.pods()) for member in self.members]

    def reservations(self) -> list[Json]:
        """In the budget's ledger and in the namespaces'."""
        ledger = self.api.find(self.ledger_path)
        own = json.loads(ledger["data"]["reservations"]) if ledger else []
        return [*own, *(each for member in self.members for each in member.reservations())]

    def clear(self) -> None:
        self.api.delete(self.path)
        if self.ledger_path:
            self.api.delete(self.ledger_path)
