"""Window filters. Most tests set the time of their adds, so that no delay can change the result."""

import time

import pytest
import redis
from filters import HOUR_MS, add_at, catch_up, digests, dump, find, insert, items, load, stats


def reserve(server, window_ms=HOUR_MS, *options):
    server("CF.RESERVE", "w", 1000, "WINDOW", window_ms, "RATE", 0.0001, "SEED", 1, *options)


def test_an_item_stays_for_its_window_and_then_goes(server):
    reserve(server)
    add_at(server, "w", "old", hours_ago=1.2)
    add_at(server, "w", "recent", hours_ago=0.9)
    assert find(server, "w", ["old", "recent"]) == [0, 1]
    assert [server(command, "w", "old") for command in ["CF.EXISTS", "CF.COUNT", "CF.ADDNX"]] == [0, 0, 1]
    assert [server(command, "w", "recent") for command in ["CF.EXISTS", "CF.COUNT", "CF.ADDNX"]] == [1, 1, 0]
    assert stats(server, "w")["window_ms"] == HOUR_MS


def test_add_renews_and_addnx_does_not(server):
    reserve(server, 3000)
    for item in ["renewed", "not renewed"]:
        add_at(server, "w", item, hours_ago=1.5 / 3600)
    started = time.monotonic()
    server("CF.ADD", "w", "renewed")
    was_gone = server("CF.ADDNX", "w", "not renewed")
    time.sleep(2.05)
    renewed, not_renewed = find(server, "w", ["renewed", "not renewed"])
    # On a stalled machine, either item may have met the end of a window.
    assert renewed or time.monotonic() - started > 3
    assert was_gone or not not_renewed


def test_a_replica_forgets_with_no_word_from_its_primary(server, start_replica):
    replica = start_replica(server)
    reserve(server, 200)
    insert(server, "w", items(100))
    catch_up(replica, server)
    time.sleep(0.3)
    assert not any(find(replica, "w", items(100)))
    assert digests(replica) == digests(server)


def test_a_late_write_has_the_primarys_time(server, start_replica):
    replica = start_replica(server)
    reserve(server)
    catch_up(replica, server)
    # If this moved the replica's clock, the add would get a whole new window there.
    replica("CF.EXISTS", "w", "old")
    add_at(server, "w", "old", hours_ago=2)
    catch_up(replica, server)
    assert replica("CF.EXISTS", "w", "old") == 0


def test_a_restart_does_not_renew(start):
    server = start(appendonly="yes", appendfsync="always")
    reserve(server, 200)
    insert(server, "w", items(100))
    time.sleep(0.3)
    server.crash_and_restart()
    assert not any(find(server, "w", items(100)))


def test_a_dump_keeps_the_times(server):
    reserve(server)
    add_at(server, "w", "old", hours_ago=1.2)
    add_at(server, "w", "recent", hours_ago=0.9)
    load(server, "copy", dump(server, "w"))
    assert find(server, "copy", ["old", "recent"]) == [0, 1]


def test_a_fixed_window_is_full_until_items_leave(server):
    reserve(server, HOUR_MS, "EXPANSION", 0)
    two_hours_ago = int(time.time() * 1000) - 2 * HOUR_MS
    with pytest.raises(redis.ResponseError, match="does not fit"):
        server("CF.APPLY", "w", "ADD", two_hours_ago, "-", "1" * 5000, *items(5000))
    assert insert(server, "w", items(1000, "new")) == [1] * 1000
    assert -1 in insert(server, "w", items(5000))


def test_compact_sweeps(server):
    reserve(server)
    add_at(server, "w", "old", hours_ago=2)
    assert stats(server, "w")["len"] == 1
    server("CF.COMPACT", "w")
    assert stats(server, "w")["len"] == 0


def test_errors_say_why(server):
    for window in [0, 2**64 - 1]:
        with pytest.raises(redis.ResponseError, match="window"):
            reserve(server, window)
    reserve(server)
    with pytest.raises(redis.ResponseError, match="a window filter cannot delete"):
        server("CF.DEL", "w", "a")


def test_no_client_moves_the_clock_ahead(server):
    reserve(server)
    server("CF.ADD", "w", "earlier")
    add_at(server, "w", "tomorrow", hours_ago=-24)
    assert find(server, "w", ["earlier", "tomorrow"]) == [1, 1]


def test_the_end_of_time(start):
    server = start(appendonly="yes", appendfsync="always")
    reserve(server)
    server.replay(["CF.APPLY", "w", "ADD", 2**64 - 1, "-", "1", "a"])
    server("CF.ADD", "w", "b")
    server("DEBUG", "RELOAD")
    assert server("TYPE", "w") == b"cuculusCF"


def test_a_read_during_growth_changes_no_byte(server):
    """Otherwise a save on a primary would set it apart from its replicas."""
    for seed in range(20):
        pipeline = server.client.pipeline(transaction=False).delete("read", "unread")
        for key in ["read", "unread"]:
            pipeline.execute_command("CF.RESERVE", key, 4, "WINDOW", 30, "SEED", seed)
            for now in range(150):
                batch = items(1 + now // 15, now)
                pipeline.execute_command("CF.APPLY", key, "ADD", now, "-", "1" * len(batch), *batch)
                if key == "read":
                    pipeline.dump(key)
        pipeline.execute()
        assert server("DUMP", "read") == server("DUMP", "unread"), seed
