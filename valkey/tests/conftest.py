"""Every test runs on each server that `../prepare` has installed."""

import pytest
from servers import HOST, Server, installed, wait_for

pytest.register_assert_rewrite("filters")


@pytest.fixture(params=installed(), ids=lambda program: program.name.removesuffix("-server"))
def start(request, tmp_path):
    """Starts servers, and fails the test if one of them crashes or panics."""
    servers = []

    def start(**configs):
        servers.append(Server(request.param, tmp_path / str(len(servers)), **configs))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
    for server in servers:
        for sign in ["BUG REPORT", "panic", "== CRITICAL =="]:
            assert sign not in server.log(), server.log()


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def start_replica(start):
    """Starts a replica, and waits until its primary streams to it."""

    def start_replica(primary, **configs):
        replica = start(**configs)
        replica("REPLICAOF", HOST, primary.port)
        wait_for(lambda: replica.info("master_link_status") == "up")
        return replica

    return start_replica
