"""A create can fail after gpugate's answer. A controller that keeps retrying must not starve its namespace."""

import base64
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import objects
from support.api import eventually, path_of


class Refuse(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = {"uid": review.pop("request")["uid"], "allowed": False, "status": {"message": "not on my watch"}}
        body = json.dumps(review | {"response": response}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format, *args):
        pass


@pytest.fixture
def refusing_webhook(control_plane, api):
    """A second validating webhook, which refuses every pod labelled app=doomed."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(control_plane.certificate_file, control_plane.key_file)
    with ThreadingHTTPServer(("127.0.0.1", 0), Refuse) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        entry = {
            "name": "refuser.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {
                "url": f"https://127.0.0.1:{server.server_address[1]}/",
                "caBundle": base64.b64encode(control_plane.ca_file.read_bytes()).decode(),
            },
            "objectSelector": {"matchLabels": {"app": "doomed"}},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
        }
        configuration = {
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": "refuser"},
            "webhooks": [entry],
        }
        api.create(configuration)
        yield
        api.delete(path_of(configuration))
        server.shutdown()


def test_a_replica_set_that_is_refused_elsewhere_leaves_room_for_seven_of_ten(api, release, tenant, refusing_webhook):
    tenant.limit(1000)
    replicas = release.up(replicas=2)
    probe = tenant.pod(labels={"app": "doomed"})
    eventually(lambda: "not on my watch" in api.try_create(probe, dry_run=True).message, "the second webhook")

    api.create(objects.workload("ReplicaSet", tenant.pod(100, "doomed"), replicas=10))

    def held_back():
        return [line for replica in replicas for line in replica.logs("refused") if line["reason"] == "OwnerHeldBack"]

    assert "another admission check" in eventually(held_back, "the owner to be held back", timeout=40)[0]["message"]
    assert [reply for reply in (tenant.try_create() for _ in range(7)) if not reply.ok] == []
    assert len(tenant.pods()) == 7


def test_a_healthy_replica_set_is_not_held_back(api, release, tenant):
    tenant.limit(4000)
    replicas = release.up(replicas=2)

    api.create(objects.workload("ReplicaSet", tenant.pod(100, "healthy"), replicas=40))

    eventually(lambda: len(tenant.pods()) == 40, "all the pods", timeout=60)
    assert [line for replica in replicas for line in replica.logs("refused")] == []
