"""Volcano's scheduler with its deviceshare plugin, and the controllers that make PodGroups and open queues."""

from random import Random

from support import fleets, objects
from support.api import Json, eventually, path_of
from support.fleets import VOLCANO, Machine
from support.peers.peer import Peer, Record, installed, read_record, whole_devices


class Volcano(Peer):
    scheduler = VOLCANO
    kinds = (fleets.volcano, fleets.volcano, fleets.volcano, fleets.stock, fleets.replicated)

    def start(self) -> None:
        self.install_crds(installed("volcano/source/config/crd/volcano/bases"), objects.volcano_queue("default"))
        sharing = {"name": "deviceshare", "arguments": {"deviceshare.VGPUEnable": True}}
        tiers = [[{"name": "priority"}, {"name": "gang"}], [{"name": "predicates"}, sharing, {"name": "nodeorder"}]]
        config = {"actions": "enqueue, allocate, backfill", "tiers": [{"plugins": plugins} for plugins in tiers]}
        shared = (f"--kubeconfig={self.plane.kubeconfig}", "--leader-elect=false")
        self.spawn(
            "volcano-controllers",
            installed("volcano/controller-manager"),
            *shared,
            "--controllers=+pg-controller,+queue-controller",
        )
        self.spawn(
            VOLCANO,
            installed("volcano/scheduler"),
            *shared,
            f"--scheduler-conf={self.write('volcano.yaml', config)}",
            "--schedule-period=100ms",
            "--cache-dumper=false",
        )
        # It reads no register until its first cycle has switched the plugin on.
        first = self.api.create(objects.pod("first", {"cpu": 1}, schedulerName=VOLCANO))
        eventually(lambda: self.api.get(path_of(first))["status"].get("conditions"), "Volcano's first cycle")

    def random_pod(self, name: str, random: Random) -> Json:
        return fleets.whole_pod(name, random, [VOLCANO]) if random.random() < 0.2 else fleets.volcano_pod(name, random)

    def record_of(self, pod: Json, machine: Machine) -> Record:
        if not machine.scheduler:
            return whole_devices(pod, machine)
        return read_record(pod["metadata"]["annotations"]["volcano.sh/vgpu-ids-new"])

    def is_free_to_choose(self, pod: Json, forecast: Machine, chosen: Machine, held: dict[str, list[Record]]) -> bool:
        """With no SchedulePolicy, deviceshare scores no node."""
        return True
