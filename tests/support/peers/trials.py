"""Sends pods through gpugate to a real scheduler, one at a time, and compares what each of them says."""

import copy
import re
import time
from collections import Counter
from collections.abc import Sequence

from support import objects
from support.api import Json, Reply, becomes, eventually, path_of
from support.fleets import VGPU, Machine
from support.peers.peer import Peer, Record
from support.server import Server

AMPLE = {"gpugate.io/devices": 10**6, "gpugate.io/memory": "1Pi", "gpugate.io/cores": 10**6}
OFF_LABEL = "tests.gpugate.io/off"
SECONDS_TO_BIND = 15
SECONDS_TO_RELENT = 0.5


def ready_node(node: Json) -> Json:
    ready = copy.deepcopy(node)
    for block in ("capacity", "allocatable"):
        ready["status"][block] |= {"cpu": "64", "memory": "512Gi", "pods": "250"}
    ready["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
    return ready


class Trial:
    """One fleet. What gpugate and the scheduler disagree on is listed in `faults`."""

    def __init__(self, peer: Peer, replica: Server, fleet: Sequence[Machine], counts: Counter[str]) -> None:
        self.peer, self.api, self.replica, self.counts = peer, peer.api, replica, counts
        self.machines = {machine.name: machine for machine in fleet}
        self.held: dict[str, list[Record]] = {name: [] for name in self.machines}
        self.faults: list[str] = []
        self.api.delete(f"/api/v1/namespaces/{objects.NAMESPACE}/pods")
        changes = self._inventory_changes() + len(self.api.items("/api/v1/nodes")) + len(fleet)
        self.api.delete("/api/v1/nodes")
        for machine in fleet:
            self.api.create(ready_node(machine.node))
        eventually(lambda: self._inventory_changes() >= changes, "gpugate to see the nodes")
        peer.await_fleet(fleet)
        self._await_usage()

    def _inventory_changes(self) -> float:
        return self.replica.metric("gpugate_inventory_changes_total")

    def _await_usage(self) -> None:
        """Once a pod is bound, its charge is what its scheduler recorded."""
        recorded = [sum(record[i] for records in self.held.values() for record in records) for i in range(3)]
        becomes(lambda: [self.replica.metric("gpugate_quota_used", key=key) for key in AMPLE], recorded)

    def _outcome(self, pod: Json, has_room: bool) -> Json:
        """The pod once it is bound, or once the scheduler has had its chance and refused."""
        deadline = time.monotonic() + SECONDS_TO_BIND
        refused = False
        while True:
            self.peer.assert_running()
            current = self.api.get(path_of(pod))
            self.peer.play_the_node(current)
            if current["spec"].get("nodeName"):
                return current
            if not refused and any(each["status"] == "False" for each in current["status"].get("conditions", [])):
                refused = True
                deadline = deadline if has_room else time.monotonic() + SECONDS_TO_RELENT
            if time.monotonic() > deadline:
                assert refused, f"no scheduler looked at {current}"
                return current
            time.sleep(0.02)

    def _note(self, agrees: bool, agreement: str, detail: object) -> None:
        self.counts[agreement if agrees else f"NOT {agreement}"] += 1
        if not agrees:
            self.faults.append(f"not {agreement}: {detail}")

    def _forecast_on(self, node: str, pod: Json, patched: Json) -> tuple[str, set[str]] | None:
        """Of the patched pod, since a selector would change what a Volcano percentage is patched to."""
        selector = patched.get("nodeSelector", {}) | {"kubernetes.io/hostname": node}
        return _forecast_in(self.api.try_create(pod | {"spec": patched | {"nodeSelector": selector}}, dry_run=True))

    def send(self, pod: Json) -> Json | None:
        """Returns the pod if it was bound."""
        self.counts["pods"] += 1
        dry_run = self.api.try_create(pod, dry_run=True)
        forecast = _forecast_in(dry_run)
        cards_on = {name: self._forecast_on(name, pod, dry_run.body["spec"]) for name in self.machines if forecast}
        reply = self.api.try_create(pod)
        if not reply.ok:
            self._refused(pod, reply.message)
            return None
        bound = self._outcome(pod, has_room=bool(forecast))
        machine = self.machines.get(bound["spec"].get("nodeName", ""))
        if machine and machine.scheduler not in (None, bound["spec"]["schedulerName"]):
            self.counts["left alone, and bound to a node whose plugin would fail it"] += 1
            machine = None
        elif forecast:
            self._note(bool(machine), "forecast to have room, and bound", bound)
        elif re.search("no room now|no known card", str(dry_run.warnings)):
            self._note(not machine, "forecast to wait, and Pending", bound)
        if not machine:
            self.api.delete(path_of(pod))
            self._await_usage()
            return None
        self._compare(bound, machine, forecast and forecast[0], cards_on.get(machine.name))
        return bound

    def _refused(self, pod: Json, message: str) -> None:
        if not re.search("never fits|no card of known size matches", message):
            assert re.search("is privileged|vgpu.hami.io", message), message
            self.counts["refused by a policy"] += 1
            return
        # A share is sent to its scheduler, or it would be Pending for want of that alone.
        unseen = copy.deepcopy(pod)
        unseen["metadata"]["labels"] = {OFF_LABEL: "true"}
        if any(
            len(each["resources"].get("limits", {})) > 1 or VGPU in each["resources"].get("limits", {})
            for each in pod["spec"]["containers"]
        ):
            unseen["spec"]["schedulerName"] = self.peer.scheduler
        self.api.create(unseen)
        after = self._outcome(unseen, has_room=False)
        machine = self.machines.get(after["spec"].get("nodeName", ""))
        runs = machine is not None and machine.scheduler in (None, after["spec"]["schedulerName"])
        self._note(not runs, "refused for want of a card, and does not run with gpugate off", (message, after))
        self.api.delete(path_of(unseen))
        self._await_usage()

    def _compare(self, pod: Json, machine: Machine, forecast: str | None, there: tuple[str, set[str]] | None) -> None:
        record = self.peer.record_of(pod, machine)
        charged = re.fullmatch(
            r"(\d+) GPUs?, (?:(\d+) MiB|memory unknown), (\d+) cores?",
            pod["metadata"]["annotations"]["gpugate.io/charge"],
        )
        assert charged
        self._note(
            all(int(paid) >= due for paid, due in zip(charged.groups(), record[:3], strict=True) if paid),
            "charged at least the record on admission",
            pod,
        )
        if forecast == machine.name:
            self.counts["forecast the node"] += 1
        elif forecast:
            is_free = self.peer.is_free_to_choose(pod, self.machines[forecast], machine, self.held)
            self._note(
                is_free and bool(there),
                "forecast another node that the scheduler ranks alike",
                (forecast, pod, self.held),
            )
        if there and record.cards:
            self._note(there[1] == record.cards, "forecast the cards on that node", (there, pod))
        self.held[machine.name].append(record)
        self._await_usage()
        self.counts["charged exactly the record once bound"] += 1


def _forecast_in(reply: Reply) -> tuple[str, set[str]] | None:
    found = re.search(r"forecast: node (\S+), cards? (.*) \(\d", "\n".join(reply.warnings))
    return (found[1], set(found[2].split(", "))) if found else None
