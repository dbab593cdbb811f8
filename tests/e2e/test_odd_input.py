"""What one tenant creates must not stop gpugate from serving the others."""

import json

from support.api import becomes


def test_pods_too_large_for_one_page_do_not_stop_the_first_list(api, release, tenant):
    tenant.limit(1000)
    release.up()
    tenant.create(700, "zz-after-them")
    for number in range(6):
        pod = tenant.pod_with({"cpu": 1}, f"large-{number}")
        # The API server writes each of these as six bytes, so together they make a page of 36 MB.
        pod["spec"]["containers"][0]["args"] = ["<" * 1_000_000]
        api.create(pod)

    release.stop_replicas()
    release.start_replica()
    release.await_admission()

    assert tenant.would_admit(300)
    assert not tenant.would_admit(301)


def test_a_huge_owner_reference_stays_out_of_the_ledger(api, release, tenant):
    tenant.limit(1000)
    release.up({"config": {"ledger": {"keepSeconds": 60}}})

    for letter in "ab":
        pod = tenant.pod()
        owner = {"apiVersion": "example.com/v1", "kind": "Odd", "name": "odd", "controller": True}
        pod["metadata"]["ownerReferences"] = [{**owner, "uid": letter * 600_000}]
        api.create(pod)

    assert len(tenant.reservations()) == 2
    assert len(json.dumps(tenant.reservations())) < 1000


def test_a_reservation_under_an_impossible_name_expires(release, tenant):
    tenant.limit(1000)
    (replica,) = release.up({"config": {"ledger": {"expirySeconds": 1}}})

    assert replica.validate(tenant.pod(1000, "a/log"))["allowed"]

    becomes(tenant.reservations, [])
    assert tenant.would_admit(1000)
