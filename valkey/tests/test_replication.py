"""A replica has the same bytes as its primary, whatever its own settings."""

import pytest
from filters import catch_up, churn, cut, digests, dump, find, insert, items, load, wait_for_rewrite

OTHER_SETTINGS = {
    "cuculus.cf-rate": 0.001,
    "cuculus.cf-initial-size": 50_000,
    "cuculus.cf-expansion-factor": 0,
    "cuculus.cf-max-expansions": 1,
    "cuculus.cf-bucket-size": 200,
}


def assert_equal(replica, primary):
    catch_up(replica, primary)
    assert digests(replica) == digests(primary)


def test_stream(server, start_replica):
    replica = start_replica(server, **OTHER_SETTINGS)
    churn(server, seed=4, commands=4000)
    assert_equal(replica, server)


@pytest.mark.parametrize("loading", ["disabled", "swapdb"])
def test_full_sync_and_then_stream(server, start_replica, loading):
    churn(server, seed=5)
    replica = start_replica(server, repl_diskless_load=loading)
    churn(server, seed=6)
    assert_equal(replica, server)


def test_a_replicas_own_aof(server, start_replica):
    replica = start_replica(server)
    replica.configure("appendfsync", "no")
    replica.configure("appendonly", "yes")
    wait_for_rewrite(replica)
    churn(server, seed=7)
    catch_up(replica, server)
    replica.configs["appendonly"] = "yes"
    replica.crash_and_restart()
    assert digests(replica) == digests(server)


def test_scripts_transactions_and_copies(server, start_replica):
    replica = start_replica(server)
    server("EVAL", "for n = 1, 500 do redis.call('CF.ADDNX', KEYS[1], n % 300) end", 1, "f")
    transaction = server.client.pipeline(transaction=True)
    transaction.execute_command("CF.INSERTNX", "g", "CAPACITY", 50, "ITEMS", *items(500), "item:0")
    transaction.execute_command("COPY", "g", "h")
    transaction.execute_command("CF.INSERT", "h", "ITEMS", *items(500, "more"))
    transaction.execute()
    assert_equal(replica, server)


def test_a_load_spans_a_sync_and_a_promotion(server, start_replica):
    insert(server, "source", items(2000))
    header, (_, file) = dump(server, "source")
    first, second, *rest = cut(file, 500)
    load(server, "f", [header, first])
    replica = start_replica(server)
    load(server, "f", [second])
    catch_up(replica, server)
    replica("REPLICAOF", "NO", "ONE")
    load(replica, "f", rest)
    assert all(find(replica, "f", items(2000)))


def test_what_changes_nothing_is_not_sent(server):
    server("CF.RESERVE", "f", 100, "RATE", 1e-6)
    server("CF.ADD", "f", "a")
    changes = server.info("rdb_changes_since_last_save")
    for command in ["CF.ADDNX f a", "CF.INSERTNX f ITEMS a a", "CF.DEL f b", "CF.SCANDUMP f 1", "CF.RESERVE f 9"]:
        server.wire(*command.split())
    assert server.info("rdb_changes_since_last_save") == changes


def test_the_primarys_outcomes_stand(start):
    """An AOF from a release that places items differently may disagree with the table."""
    server = start(appendonly="yes", appendfsync="always")
    server("CF.RESERVE", "f", 100, "RATE", 1e-6)
    server("CF.ADD", "f", "a")
    server.replay(["CF.ADDNX", "f", "a"], ["CF.APPLY", "f", "ADDNX", 0, "-", "10", "a", "refused"])
    assert (server("CF.COUNT", "f", "a"), server("CF.COUNT", "f", "refused")) == (3, 0)
