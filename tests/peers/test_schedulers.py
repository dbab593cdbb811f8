"""The two laws and the forecast, against what the real schedulers do with seeded random pods on random fleets."""

import json
from random import Random

import pytest
from support import objects
from support.fleets import HAMI, Machine, random_fleet
from support.peers.hami import Hami
from support.peers.kai import Kai
from support.peers.peer import installed
from support.peers.trials import Trial
from support.peers.volcano import Volcano

FLEETS, PODS = 12, 20
# gpugate's configuration is named gpugate.
WEBHOOK_ORDERS = pytest.mark.parametrize(
    "webhook", ["a-hami", "hami", None], ids=["webhook before", "webhook after", "webhook off"]
)
needs_hami = pytest.mark.skipif(
    not installed("hami/scheduler").exists(), reason="HAMi is not installed: docs/mixed-fleets.md says why"
)


def run_trials(peer, replica, counts):
    faults = []
    for seed in range(FLEETS):
        random = Random(seed)
        trial = Trial(peer, replica, random_fleet(random, peer.kinds, f"fleet{seed}"), counts)
        for index in range(PODS):
            trial.send(peer.random_pod(f"pod-{seed}-{index}", random))
        faults += trial.faults
    assert not faults, "\n\n".join(faults)
    assert counts["charged exactly the record once bound"] > FLEETS * 3


@needs_hami
@WEBHOOK_ORDERS
def test_hami(plane, replica, counts, webhook):
    with Hami(plane, webhook) as peer:
        run_trials(peer, replica, counts)


@needs_hami
@WEBHOOK_ORDERS
def test_a_part_of_an_ascend_910c_runs(plane, replica, counts, webhook):
    resource = "huawei.com/Ascend910C"
    chip = {"count": 4, "devmem": 65536, "devcore": 20, "type": "Ascend910C", "health": True}
    chips = [chip | {"id": f"npu-{index}", "index": index} for index in range(4)]
    node = objects.node("npu", {resource: 16}, None, {"hami.io/node-register-Ascend910C": json.dumps(chips)})
    with Hami(plane, webhook) as peer:
        trial = Trial(peer, replica, [Machine(node, resource, 4, 65536, scheduler=HAMI)], counts)
        assert trial.send(objects.pod("part", {resource: 1, f"{resource}-memory": 20000}))
        assert trial.send(objects.pod("whole", {resource: 1}))
        assert not trial.faults


def test_volcano(plane, replica, counts):
    with Volcano(plane) as peer:
        run_trials(peer, replica, counts)


def test_kai(plane, replica, counts):
    with Kai(plane) as peer:
        run_trials(peer, replica, counts)
