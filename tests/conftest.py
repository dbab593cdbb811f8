"""Fixtures for every folder of tests."""

import os
from contextlib import ExitStack

import pytest
from support.control_plane import MissingToolError, find_tool
from support.server import Server


@pytest.fixture(scope="session")
def require_tools():
    def require(*names):
        try:
            for name in names:
                find_tool(name)
        except MissingToolError as error:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))

    return require


@pytest.fixture
def serve():
    """Starts servers, as `Server` does. One that crashed or printed a sanitizer report fails the test."""
    with ExitStack() as started:
        yield lambda *flags, **options: started.enter_context(Server(*flags, **options))
