"""The chart refuses the `config` that would stop the binary, and no other."""

import json
import re

import pytest
from support import binary
from support.rendering import CHART, HelmError, Rendered

POOL = {"dialect": "hami", "memoryMiB": 100, "cards": 1}
ACME = {"resources": {"count": "acme.io/npu", "memory": "acme.io/mem"}}
WRONG = [
    {"annotate": "never"},
    {"policy": {"denyPrivilegd": True}},
    {"policy": {"denyNodeName": "maybe"}},
    {"policy": {"denyVisibleDevices": "deny"}},
    {"ledger": {"expirySeconds": 0}},
    {"ledger": {"keepSeconds": "2s"}},
    {"newNodeSeconds": 3601},
    {"exemptions": [{"namespace": "a", "from": ["quotas"]}]},
    {"exemptions": [{"namespace": "a"}]},
    {"pools": [{"dialect": "hami", "memoryMiB": 100}]},
    {"pools": [POOL | {"memoryMiB": "80Gi"}]},
    {"pools": [POOL | {"dialect": "hammy"}]},
    {"hami": {"memoryFactor": 0}},
    {"hami": {"defaultCores": 101}},
    {"hami": {"schedulername": "x"}},
    {"hami": {"resources": {"count": "gpu"}}},
    {"hami": {"placement": {"cardPolicy": "tight"}}},
    {"volcano": {"placement": {"nodePolicy": "tight"}}},
    {"kai": {"helperNamespaces": "one"}},
    {"kai": {"quotaOf": "hammy"}},
    {"profiles": {"ammd": {"enabled": False}}},
    {"profiles": {"acme": ACME | {"inventory": {"format": "xml"}}}},
    {"profiles": {"acme": ACME | {"cardsFrom": ["other"]}}},
    {"profiles": {"acme": ACME | {"rules": [{"because": "no action"}]}}},
    {"profiles": {"acme": ACME | {"rules": [{"check": {"value": "memory", "most": 1}}]}}},
]
RIGHT = [
    {"annotate": False, "policy": {"denyNodeName": "no", "denyVisibleDevices": "warn"}, "ledger": {"keepSeconds": 0.5}},
    {"hami": {"memoryFactor": "10", "enabled": None, "placement": {"cardPolicy": "binpack"}}, "volcano": None},
    {"hami": {"placement": {"cardOrders": {"mine": ["lowestIndex"]}, "cardPolicy": "mine"}}},
    {"profiles": {"amd": {"enabled": False}, "Ascend910A": {"enabled": False}}},
    {"profiles": {"acme": ACME}, "pools": [POOL | {"dialect": "acme", "labels": {"spot": True}}]},
    {
        "profiles": {
            "acme": ACME
            | {"rules": [{"check": {"value": "memory", "max": 9}, "when": [{"value": "count", "above": 1}]}]}
        }
    },
]


def start(config, folder):
    (folder / "config.yaml").write_text(json.dumps(config))
    return binary.run("profiles", "--config", folder / "config.yaml")


@pytest.mark.parametrize("config", WRONG, ids=json.dumps)
def test_both_refuse(config, tmp_path):
    assert start(config, tmp_path).code == 2
    with pytest.raises(HelmError, match="config"):
        Rendered({"config": config})


@pytest.mark.parametrize("config", RIGHT, ids=json.dumps)
def test_both_take(config, tmp_path):
    assert start(config, tmp_path).stderr == ""
    assert "Deployment" in Rendered({"config": config}).kinds


def test_the_schema_has_the_keys_that_the_readers_have():
    def keys_in(schema):
        children = schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ()
        own = schema.get("properties", {}) if isinstance(schema, dict) else {}
        return set(own).union(*map(keys_in, children))

    schema = json.loads((CHART / "values.schema.json").read_text())
    readers = ("config/reader.cpp", "devices/profile/profile_reader.cpp", "devices/profile/rule_reader.cpp")
    source = "".join((binary.ROOT / path).read_text() for path in readers)
    read = set(re.findall(r'(?:\.read\(|read_keys\(|\w\[)"(\w+)"', source)) - {"kind"}

    assert len(read) > 100
    assert read - keys_in([schema["definitions"], schema["properties"]["config"]]) == set()
