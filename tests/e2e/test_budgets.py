"""The guarantee of a quota, over a budget's namespaces."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.api import becomes, eventually
from support.proxy import INTERNAL_ERROR
from support.tenant import MEMORY_KEY

pytestmark = pytest.mark.usefixtures("tenant")

EACH, ROOM = 20, 40


def start(release, prompt, values=None):
    """Returns the replicas, and the proxy through which one more than `prompt` reaches the API server."""
    release.install(values)
    proxy = release.start_proxy()
    replicas = [*(release.start_replica() for _ in range(prompt)), release.start_replica(proxy=proxy)]
    release.await_admission()
    return replicas, proxy


def four_namespaces(release, new_team, values=None):
    release.install(values)
    team = new_team(4)
    team.limit(ROOM * 100)
    for member in team.members:
        member.limit(EACH * 100)
    replicas, proxy = start(release, 2, values)
    proxy.watch_delay = 0.5
    return team, replicas, proxy


def assert_filled(team, replies):
    assert sum(team.pod_counts()) == ROOM
    assert max(team.pod_counts()) <= EACH
    assert [reply for reply in replies if not reply.ok and "exceeded" not in reply.message] == []


def empty(team, replicas):
    for member in team.members:
        team.api.delete(member.pods_path)
    becomes(lambda: [each.metric("gpugate_budget_used", budget=team.name) for each in replicas], [0] * len(replicas), 5)
    becomes(team.reservations, [], 5)


@pytest.mark.threads
def test_a_burst_takes_exactly_the_budget_and_deleting_frees_it_all(release, new_team):
    team, replicas, _ = four_namespaces(release, new_team)

    assert_filled(team, team.burst(30))
    assert all(replica.metric("gpugate_reviews_total", endpoint="validate") > 1 for replica in replicas)

    empty(team, replicas)
    assert_filled(team, team.burst(30))


def test_a_replica_killed_in_mid_burst_overshoots_nothing_and_loses_no_room(release, new_team):
    values = {"config": {"ledger": {"expirySeconds": 10}}}
    team, replicas, proxy = four_namespaces(release, new_team, values)

    with ThreadPoolExecutor(1) as background:
        burst = background.submit(team.burst, 30)
        eventually(lambda: sum(request.writes_ledger for request in proxy.requests) > 2, "some writes", interval=0.002)
        replicas[-1].kill()
        release.start_replica()
        replies = burst.result()

    assert any("failed calling webhook" in reply.message for reply in replies)
    assert sum(team.pod_counts()) <= ROOM
    release.await_admission()
    becomes(team.reservations, [], 40)
    empty(team, release.running())
    assert_filled(team, team.burst(30))


def test_a_refusal_by_the_budget_strands_nothing_in_the_quota(release, new_team):
    release.install()
    team = new_team(2)
    team.limit(1000)
    first, second = team.members
    second.limit(1000)
    (prompt, late), proxy = start(release, 1)
    proxy.watch_delay = 3600
    assert prompt.validate(first.pod(900))["allowed"]

    # The late replica cannot foresee the refusal, so it reserves in the namespace first.
    assert "exceeded budget" in late.validate(second.pod(950))["status"]["message"]

    assert late.metric("gpugate_ledger_undone_total") == 1
    assert second.reservations() == []
    # Now it can, and writes nothing.
    writes = late.metric("gpugate_ledger_writes_total")
    assert not late.validate(second.pod(950))["allowed"]
    assert late.metric("gpugate_ledger_writes_total") == writes


def test_a_budget_ledger_that_cannot_be_written_strands_nothing_in_the_quota(release, new_team):
    release.install()
    team = new_team(1)
    team.limit(1000)
    (member,) = team.members
    member.limit(1000)
    _, proxy = start(release, 0, None)
    assert member.try_create(100).ok
    release.set_on_every_entry("timeoutSeconds", 2)

    try:
        with proxy.intercepting(lambda request, _: INTERNAL_ERROR if "ledger-budget" in request.path else None):
            reply = eventually(lambda: (reply := member.try_create(900, "late")).status == 503 and reply, "a 503")
    finally:
        release.set_on_every_entry("timeoutSeconds", 10)

    assert "could not check" in reply.message
    becomes(lambda: [each for each in member.reservations() if each["name"] == "late"], [], 2)
    assert member.try_create(900).ok


def test_a_namespace_that_a_replica_has_not_seen_is_looked_up_and_counted(release, new_team):
    release.install()
    team = new_team(1)
    team.limit(1000)
    (prompt, late), proxy = start(release, 1)
    proxy.delayed_resource, proxy.watch_delay = "namespaces", 3600
    old, looked_up, unseen, unreadable = team.members[0], team.add_member(), team.add_member(), team.add_member()

    assert "exceeded budget" in late.validate(looked_up.pod(1001))["status"]["message"]

    with proxy.intercepting(lambda request, _: INTERNAL_ERROR if request.path.endswith(unreadable.name) else None):
        assert late.validate(unreadable.pod(1))["status"]["code"] == 503

    # The late replica's watch brings this pod, but not the label that makes it count.
    release.balancer.endpoints = release.balancer.endpoints[:1]
    eventually(lambda: len(release.balancer.ready) == 1, "the late replica to leave the Service")
    release.balancer.drop_connections()
    unseen.create(900)
    becomes(team.reservations, [])
    assert late.metric("gpugate_budget_used", budget=team.name) == 0
    assert "used 900 MiB" in late.validate(old.pod(101))["status"]["message"]
    assert prompt.validate(old.pod(100))["allowed"]


@pytest.mark.parametrize("widens", [False, True], ids=["by its label", "by the selector"])
def test_a_late_watch_does_not_hide_the_pods_of_a_namespace_that_joins(api, release, new_team, widens):
    release.install()
    team, outsiders = new_team(1), new_team(1)
    team.limit(1000)
    (late,), proxy = start(release, 0)
    (member,), (joiner,) = team.members, outsiders.members
    member.create(100)
    becomes(team.reservations, [])
    proxy.delayed_resource, proxy.watch_delay = "pods", 3600
    joiner.create(800)

    if widens:
        both = {"key": "team", "operator": "In", "values": [team.name, outsiders.name]}
        api.patch(team.path, {"spec": {"namespaceSelector": {"matchLabels": None, "matchExpressions": [both]}}})
    else:
        api.patch(f"/api/v1/namespaces/{joiner.name}", {"metadata": {"labels": {"team": team.name}}})
    becomes(lambda: team.status()["namespaceCount"], 2)

    for _ in range(2):
        assert "used 900 MiB" in member.try_create(101).message
    proxy.watch_delay = 0
    becomes(lambda: late.metric("gpugate_budget_used", budget=team.name), 900)
    lists = late.metric("gpugate_ledger_lists_total")
    assert not member.try_create(101).ok
    assert late.metric("gpugate_ledger_lists_total") == lists


def test_relabelling_a_namespace_moves_its_usage(api, release, new_team):
    release.up()
    former, latter = new_team(2), new_team(1)
    for team in (former, latter):
        team.limit(1000)
    stays, moves = former.members
    eventually(lambda: not moves.would_admit(1001) and not latter.members[0].would_admit(1001), "the budgets")
    moves.create(700)
    assert not stays.would_admit(301)

    api.patch(f"/api/v1/namespaces/{moves.name}", {"metadata": {"labels": {"team": latter.name}}})

    becomes(lambda: (stays.would_admit(1000), latter.members[0].would_admit(301)), (True, False), 5)
    becomes(lambda: [team.status().get("used") for team in (former, latter)], [{MEMORY_KEY: "0"}, {MEMORY_KEY: "700"}])
    becomes(lambda: (set(former.copies()), set(latter.copies())), ({stays.name}, {moves.name, latter.members[0].name}))


def test_a_limit_lowered_below_use_evicts_nothing_and_refuses_more(api, release, new_team):
    release.up()
    team = new_team(2)
    team.limit(1000)
    team.members[0].create(800)
    becomes(lambda: team.condition("Exceeded").get("status"), "False")

    api.patch(team.path, {"spec": {"hard": {MEMORY_KEY: 500}}})

    becomes(lambda: team.condition("Exceeded")["status"], "True")
    assert "used 800 MiB, limit 500 MiB" in team.members[1].try_create(1).message
    assert team.pod_counts() == [1, 0]


def test_deleting_a_budget_removes_its_ledger_and_its_copies(api, release, new_team):
    release.up()
    team = new_team(2)
    team.limit(1000)
    becomes(lambda: len(team.copies()), 2)
    team.members[0].create(800)
    assert api.get(team.ledger_path)["data"]["version"] == "2"

    api.delete(team.path)

    becomes(lambda: (api.find(team.ledger_path), team.copies()), (None, {}))
    assert team.members[1].try_create(5000).ok
