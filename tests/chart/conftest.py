import os

import pytest
from support.control_plane import ControlPlane, MissingToolError, find_tool
from support.rendering import Rendered


@pytest.fixture(scope="session")
def require_tools():
    def require(*names):
        try:
            for name in names:
                find_tool(name)
        except MissingToolError as error:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))

    return require


@pytest.fixture(scope="session", autouse=True)
def helm_is_installed(require_tools):
    require_tools("helm")


@pytest.fixture(scope="module")
def plane(require_tools, tmp_path_factory):
    require_tools("etcd", "kube-apiserver", "openssl")
    with ControlPlane(tmp_path_factory.mktemp("control-plane"), controllers=()) as started:
        yield started


@pytest.fixture(scope="session")
def default():
    return Rendered()


@pytest.fixture(scope="session")
def every_option():
    """Values that turn on each optional object and entry."""
    switches = {name: {"enabled": True} for name in ("networkPolicy", "serviceMonitor", "alerts", "dashboard")}
    return {**switches, "tls": {"mode": "cert-manager"}, "config": {"hami": {"overwriteEnv": True}}}
