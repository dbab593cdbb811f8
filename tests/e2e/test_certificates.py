"""Self-managed certificates, with the API server as the judge of what is trusted."""

import base64
import re
import ssl
import time

from support import chart
from support.api import eventually
from support.control_plane import make_certificate

SERVICE_HOST = f"{chart.NAME}.{chart.NAMESPACE}.svc"


def certificates_in(pem):
    blocks = re.findall(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", pem.decode(), re.DOTALL)
    return [ssl.PEM_cert_to_DER_cert(block) for block in blocks]


def served_by(replica):
    with replica.tls_socket() as connection:
        return connection.getpeercert(binary_form=True)


def serves_the_secret(release):
    stored = certificates_in(release.secret().get("tls.crt", b""))[:1]
    return all([served_by(replica)] == stored for replica in release.running())


def secret_manifest(data, version):
    metadata = {
        "name": f"{chart.NAME}-tls",
        "namespace": chart.NAMESPACE,
        "annotations": {"gpugate.io/format": version},
    }
    encoded = {key: base64.b64encode(value).decode() for key, value in data.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "kubernetes.io/tls", "data": encoded}


def format_1_keys(folder):
    authority = make_certificate(folder / "ca", "/CN=stored-ca")
    names = [f"subjectAltName=DNS:{SERVICE_HOST},DNS:{SERVICE_HOST}.cluster.local", "extendedKeyUsage=serverAuth"]
    serving = make_certificate(folder / "tls", f"/CN={SERVICE_HOST}", folder / "ca", names)
    return {path.name: path.read_bytes() for path in (*authority, *serving)}


def test_from_an_empty_cluster_with_no_certificate_an_over_quota_pod_is_refused(api, scratch_release, tenant):
    tenant.limit(1000)
    scratch_release.install()
    assert api.find(chart.SECRET) is None
    assert scratch_release.ca_bundles() == {b""}

    replicas = scratch_release.up(replicas=2)

    assert tenant.try_create(1000).ok
    assert "exceeded quota" in tenant.try_create(1).message
    tenant.await_convergence(replicas)
    complaints = [line for each in replicas for line in each.logs() if line["level"] in ("warn", "error")]
    assert [line for line in complaints if line["msg"] != "refused"] == []


def test_replicas_that_start_together_agree_on_one_secret(api, scratch_release):
    scratch_release.install()
    proxy = scratch_release.start_proxy()

    def creates():
        return [request for request in proxy.requests if request.method == "POST" and "/secrets" in request.path]

    def hold_until_all_have_made_keys(request, _):
        if request in creates():
            eventually(lambda: len(creates()) >= 3, "three rival Secrets")

    with proxy.intercepting(hold_until_all_have_made_keys):
        for _ in range(3):
            scratch_release.start_replica(proxy=proxy, wait_ready=False)
        scratch_release.await_admission()

    assert len({request.body for request in creates()}) == 3
    assert serves_the_secret(scratch_release)
    assert scratch_release.ca_bundles() == {scratch_release.secret()["ca.crt"]}
    assert len(certificates_in(scratch_release.secret()["ca.crt"])) == 1


def test_an_overwritten_bundle_is_repaired(control_plane, scratch_release, tenant):
    scratch_release.up(replicas=2)
    (authority,) = certificates_in(scratch_release.secret()["ca.crt"])

    for wrong in (b"", control_plane.ca_file.read_bytes()):
        scratch_release.set_ca_bundles(wrong)
        eventually(lambda: all(authority in certificates_in(each) for each in scratch_release.ca_bundles()), "repair")

    scratch_release.await_admission()
    assert tenant.try_create().ok


def test_a_deleted_secret_is_made_again_and_no_call_fails(api, scratch_release, tenant):
    scratch_release.up(replicas=2)

    api.delete(chart.SECRET)

    def recovered():
        scratch_release.balancer.drop_connections()
        reply = tenant.try_create()
        assert reply.ok, reply
        return serves_the_secret(scratch_release)

    eventually(recovered, "both replicas to serve a stored certificate", timeout=60, interval=0.1)
    assert recovered()


def test_a_stored_secret_of_format_1_is_served_as_it_is(api, scratch_release, tenant, tmp_path):
    scratch_release.install()
    keys = format_1_keys(tmp_path)
    api.create(secret_manifest(keys, "1"))

    scratch_release.up()

    assert tenant.try_create().ok
    assert scratch_release.secret() == keys
    assert serves_the_secret(scratch_release)


def test_certificate_and_ca_rotate_under_steady_creates_and_no_call_fails(scratch_release, tenant):
    tenant.limit(15000)
    lifetimes = {"caLifetime": "20s", "certLifetime": "10s"}
    replicas = scratch_release.up({"tls": {"selfManaged": lifetimes}}, replicas=2)
    (first_authority,) = certificates_in(scratch_release.secret()["ca.crt"])
    served = [set() for _ in replicas]

    def first_authority_is_retired():
        # A certificate is verified only in a handshake, so every create gets new connections.
        scratch_release.balancer.drop_connections()
        reply = tenant.try_create(1)
        assert reply.ok, reply
        for seen, replica in zip(served, replicas, strict=True):
            seen.add(served_by(replica))
        return not any(first_authority in certificates_in(bundle) for bundle in scratch_release.ca_bundles())

    eventually(first_authority_is_retired, "the first CA to leave the bundle", timeout=60, interval=0.1)

    assert all(first_authority_is_retired() for _ in range(4))
    assert all(len(seen) >= 3 for seen in served)
    assert all(replica.metric("gpugate_certificate_errors_total") == 0 for replica in replicas)
    assert all(replica.metric("gpugate_certificate_expiry_timestamp_seconds") > time.time() for replica in replicas)
