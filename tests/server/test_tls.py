"""Protocol versions, certificate files that change, and client certificates."""

import shutil
import ssl

import pytest
from support.binary import run
from support.certificates import Pair, make_pair, trusting
from support.objects import pod
from support.raw_http import head, padded_review, read_response
from support.server import unverified_context, wait_for

ERRORS = "gpugate_certificate_errors_total"


@pytest.fixture
def authority(tmp_path):
    return make_pair(tmp_path, "authority")


class SecretVolume:
    """A Secret as the kubelet mounts it: the files are links through `..data`, which is swapped in one step."""

    def __init__(self, folder, pair):
        self.folder, self.versions = folder, 0
        self.update(pair)
        for name in ("tls.crt", "tls.key"):
            (folder / name).symlink_to(f"..data/{name}")
        self.flags = ("--tls-cert-file", folder / "tls.crt", "--tls-private-key-file", folder / "tls.key")

    def update(self, pair):
        self.versions += 1
        version = self.folder / f"..{self.versions}"
        version.mkdir(parents=True)
        shutil.copy(pair.certificate, version / "tls.crt")
        shutil.copy(pair.key, version / "tls.key")
        (self.folder / "..next").symlink_to(version.name)
        (self.folder / "..next").replace(self.folder / "..data")


def served_certificate(server):
    with server.tls_socket() as connection:
        return connection.getpeercert(binary_form=True)


def status_on(connection):
    body = padded_review()
    connection.sendall(head(len(body)) + body)
    return read_response(connection)[0]


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=lambda version: version.name)
def test_current_versions_work(shared, version):
    context = unverified_context()
    context.minimum_version = context.maximum_version = version
    with shared.tls_socket(context) as connection:
        assert status_on(connection) == 200


@pytest.mark.parametrize(
    ("offered", "agreed"),
    [("ECDHE+AES256+AESGCM:ECDHE+AES128+AESGCM", "AES128-GCM"), ("ECDHE+CHACHA20:ECDHE+AESGCM", "CHACHA20")],
    ids=["the cheaper AES", "ChaCha for a client that leads with it"],
)
def test_the_cipher_that_is_agreed(shared, offered, agreed):
    context = unverified_context()
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(offered)
    with shared.tls_socket(context) as connection:
        assert agreed in connection.cipher()[0]


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion:DeprecationWarning")
def test_older_versions_are_refused(shared):
    context = unverified_context()
    context.set_ciphers("ALL:@SECLEVEL=0")
    context.minimum_version, context.maximum_version = ssl.TLSVersion.TLSv1, ssl.TLSVersion.TLSv1_1
    # An alert comes from the server; a client that could not speak these versions would fail in another way.
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        shared.tls_socket(context)


def test_http2_is_not_agreed_to(shared):
    context = unverified_context()
    context.set_alpn_protocols(["h2", "http/1.1"])
    with shared.tls_socket(context) as connection:
        assert connection.selected_alpn_protocol() in (None, "http/1.1")


@pytest.mark.threads
def test_a_renewed_certificate_is_served_and_open_connections_live_on(serve, cluster, authority, tmp_path):
    old, new = (make_pair(tmp_path, name, authority) for name in ("old", "new"))
    volume = SecretVolume(tmp_path / "secret", old)
    server = serve(*cluster, *volume.flags, tls=trusting(authority))
    with server.tls_socket() as earlier:
        assert earlier.getpeercert(binary_form=True) == old.der()
        volume.update(new)
        wait_for(lambda: served_certificate(server) == new.der(), "the new certificate")
        assert status_on(earlier) == 200
    assert server.metric(ERRORS) == 0


@pytest.mark.parametrize("fault", ["another key", "half a certificate"])
def test_a_broken_pair_leaves_the_last_good_one_serving(serve, cluster, authority, tmp_path, fault):
    old, new = (make_pair(tmp_path, name, authority) for name in ("old", "new"))
    half = tmp_path / "half.crt"
    half.write_bytes(new.certificate.read_bytes()[:300])
    volume = SecretVolume(tmp_path / "secret", old)
    server = serve(*cluster, *volume.flags, tls=trusting(authority))

    volume.update(Pair(new.certificate, old.key) if fault == "another key" else Pair(half, new.key))
    wait_for(lambda: server.metric(ERRORS), "the error to be counted")
    wait_for(
        lambda: [line for line in server.logs() if line["level"] != "info" and "certificate" in line["msg"]],
        "its log line",
    )
    assert served_certificate(server) == old.der()
    assert server.ready()

    volume.update(new)
    wait_for(lambda: served_certificate(server) == new.der(), "the repaired certificate")


def test_a_broken_client_ca_does_not_stop_the_pair_from_reloading(serve, cluster, authority, tmp_path):
    old, new, client = (make_pair(tmp_path, name, authority) for name in ("old", "new", "client"))
    clients = tmp_path / "clients.crt"
    clients.write_bytes(authority.certificate.read_bytes())
    volume = SecretVolume(tmp_path / "secret", old)
    server = serve(*cluster, *volume.flags, "--client-ca-file", clients, tls=trusting(authority, client))

    clients.write_text("broken")
    volume.update(new)

    wait_for(lambda: served_certificate(server) == new.der(), "the new certificate")
    assert server.metric(ERRORS) >= 1


def test_a_broken_pair_at_start_is_an_error(cluster, authority, tmp_path):
    other = make_pair(tmp_path, "other", authority)
    files = ("--tls-cert-file", other.certificate, "--tls-private-key-file", authority.key)
    outcome = run("serve", *cluster, "--listen", "127.0.0.1:0", "--health-listen", "127.0.0.1:0", *files, timeout=10)
    assert outcome.code == 2
    assert "key" in outcome.stderr


def test_only_a_named_client_of_the_ca_can_reserve_quota(serve, cluster, authority, tmp_path):
    volume = SecretVolume(tmp_path / "secret", make_pair(tmp_path, "server", authority))
    server = serve(
        *cluster, *volume.flags, "--client-ca-file", authority.certificate, "--client-name", "kube-apiserver"
    )
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    impostor = make_pair(elsewhere, "kube-apiserver", make_pair(elsewhere, "other-authority"))
    limits = {"gpu": 1, "gpumem": 4000}

    for client in (None, impostor, make_pair(tmp_path, "tenant", authority)):
        server.tls = trusting(authority, client)
        with pytest.raises((ssl.SSLError, ConnectionError)):
            server.validate(pod("stranger", limits))

    server.tls = trusting(authority, make_pair(tmp_path, "kube-apiserver", authority))
    assert server.validate(pod("known", limits))["allowed"]
