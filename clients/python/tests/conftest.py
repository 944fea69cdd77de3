"""A server that the tests share, and one that a test may kill."""

from collections.abc import Iterator

import pytest

from fitmatrix import Client
from servers import Server


@pytest.fixture(scope="session")
def server() -> Iterator[Server]:
    with Server() as server:
        yield server


@pytest.fixture(scope="session")
def client(server: Server) -> Iterator[Client]:
    with Client(server.address) as client:
        yield client


@pytest.fixture
def own_server() -> Iterator[Server]:
    with Server() as server:
        yield server


@pytest.fixture
def own_client(own_server: Server) -> Iterator[Client]:
    with Client(own_server.address) as client:
        yield client
