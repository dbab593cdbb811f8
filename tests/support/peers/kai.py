"""KAI's scheduler and pod grouper. Its binder needs pods that run, so the trials carry out the BindRequests."""

from decimal import Decimal
from random import Random

from support import fleets, objects
from support.api import Json, collection_path, path_of
from support.control_plane import free_port
from support.fleets import KAI, Machine
from support.peers.peer import Peer, Record, installed, whole_devices

BIND_REQUESTS = collection_path("scheduling.run.ai/v1alpha2", "BindRequest", objects.NAMESPACE)


def _open_queue(name: str, parent: str | None = None) -> Json:
    queue = objects.kai_queue(name, parent=parent)
    queue["spec"]["resources"] = {
        key: {"quota": -1, "limit": -1, "overQuotaWeight": 1} for key in ("gpu", "cpu", "memory")
    }
    return queue


class Kai(Peer):
    scheduler = KAI
    kinds = (fleets.stock, fleets.stock, fleets.stock, fleets.stock, fleets.sliced)

    def start(self) -> None:
        self.install_crds(installed("kai/source/deployments/kai-scheduler/crds"), _open_queue("all"))
        self.api.create(_open_queue("default-queue", "all"))
        self.spawn(
            "kai-grouper", installed("kai/podgrouper"), "--metrics-bind-address=0", "--health-probe-bind-address=0"
        )
        self.spawn(
            KAI,
            installed("kai/scheduler"),
            f"--listen-address=127.0.0.1:{free_port()}",
            f"--plugin-server-port={free_port()}",
            "--schedule-period=100ms",
            # Otherwise it would evict pods to make room, and nothing here would make them again.
            "--max-consolidation-preemptees=0",
            "--v=0",
        )

    def random_pod(self, name: str, random: Random) -> Json:
        return fleets.whole_pod(name, random, [KAI]) if random.random() < 0.3 else fleets.kai_pod(name, random)

    def _request_for(self, pod: Json) -> Json | None:
        return self.api.find(f"{BIND_REQUESTS}/{pod['metadata']['name']}")

    def play_the_node(self, pod: Json) -> None:
        request = None if pod["spec"].get("nodeName") else self._request_for(pod)
        if not request:
            return
        groups = request["spec"].get("selectedGPUGroups", [])
        labels = {"runai-gpu-group" + (f"/{group}" if len(groups) > 1 else ""): group for group in groups}
        received = {"received-resource-type": request["spec"]["receivedResourceType"]}
        self.api.patch(path_of(pod), {"metadata": {"labels": labels, "annotations": received}})
        binding = {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": request["spec"]["selectedNode"]}}
        self.api.request("POST", f"{path_of(pod)}/binding", binding).checked()
        self.api.patch(f"{path_of(request)}/status", {"status": {"phase": "Succeeded"}})

    def record_of(self, pod: Json, machine: Machine) -> Record:
        request = self._request_for(pod)
        assert request
        if request["spec"]["receivedResourceType"] != "Fraction":
            return whole_devices(pod, machine)
        received, card = request["spec"]["receivedGPU"], machine.mib - machine.mib % 100
        mib = int(Decimal(received["portion"]) * card)
        # KAI books the MiB that were asked for, and records them as hundredths of a card, rounded up.
        if asked := int(pod["metadata"]["annotations"].get("gpu-memory", 0)):
            assert mib - card // 100 < asked <= mib, received
            mib = asked
        return Record(received["count"], received["count"] * mib, 0, None)

    def is_free_to_choose(self, pod: Json, forecast: Machine, chosen: Machine, held: dict[str, list[Record]]) -> bool:
        return False
