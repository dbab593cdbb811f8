"""Fixtures for every folder of tests."""

from contextlib import ExitStack

import pytest
from support.server import Server


@pytest.fixture
def serve():
    """Starts servers, as `Server` does. One that crashed or printed a sanitizer report fails the test."""
    with ExitStack() as started:
        yield lambda *flags, **options: started.enter_context(Server(*flags, **options))
