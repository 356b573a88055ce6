"""The server counts a filter's memory, and `maxmemory` bounds it."""

import pytest
import redis
from filters import HOUR_MS, MIB, OOM, catch_up, cut, digests, dump, find, insert, items, load, stats
from servers import wait_for

POLICIES = pytest.mark.parametrize("policy", ["noeviction", "allkeys-lru"])


def leave_room(server, room):
    server.configure("maxmemory", server.info("used_memory") - server.info("mem_not_counted_for_evict") + room)


def test_the_server_counts_a_table_and_frees_it_lazily(server):
    before = server.info("used_memory")
    server("CF.RESERVE", "f", 50_000_000, "EXPANSION", 0)
    size = server("MEMORY USAGE", "f")
    assert 50 * MIB < size < server.info("used_memory") - before + MIB < 1.3 * size
    server("UNLINK", "f")
    wait_for(lambda: server.info("lazyfreed_objects") == 1)
    assert server.info("used_memory") < before + MIB


def test_a_bare_filter_starts_at_the_smallest_size(server):
    server("CF.ADD", "f", "a")
    server("CF.RESERVE", "smallest", 4)
    assert stats(server, "f")["memory_bytes"] == stats(server, "smallest")["memory_bytes"] < 2000


def test_no_command_leaks(server):
    script = """
        for n = 1, 2000 do
            redis.call('CF.RESERVE', 'w', 10, 'WINDOW', 100000)
            for _, key in ipairs({'f', 'w'}) do
                redis.call('CF.INSERTNX', key, 'ITEMS', 'a', 'b', 'a', 'c')
                redis.call('CF.STATS', key)
                redis.call('CF.COMPACT', key)
                redis.call('CF.LOADCHUNK', 'g', 1, redis.call('CF.SCANDUMP', key, 1)[2])
                redis.call('RESTORE', 'g', 0, redis.call('DUMP', key), 'REPLACE')
                redis.call('DEL', key, 'g')
            end
        end
    """
    used = []
    for _ in range(3):
        server("EVAL", script, 0)
        used.append(server.info("used_memory_dataset"))
    assert used[2] - used[1] < 2000 * 32


@POLICIES
def test_a_capacity_past_maxmemory_is_refused(start, policy):
    server = start(maxmemory=50 * MIB, maxmemory_policy=policy)
    server("SET", "other", "kept")
    assert server.wire("CF.RESERVE", "f", 2**30) == OOM
    assert server.wire("CF.RESERVE", "f", 50_000_000, "WINDOW", HOUR_MS) == OOM
    assert server.wire("CF.INSERT", "f", "CAPACITY", 50_000_000, "ITEMS", "a") == OOM
    assert server("KEYS", "*") == [b"other"]
    assert server.wire("CF.RESERVE", "f", 10_000_000) == "+OK"


@POLICIES
def test_a_dump_past_maxmemory_is_refused(start, server, policy):
    server("CF.RESERVE", "f", 7_000_000)
    server("CF.ADD", "f", "a")
    header, (_, file) = dump(server, "f")
    small = start(maxmemory=12 * MIB, maxmemory_policy=policy)
    small("SET", "other", "kept")
    with pytest.raises(redis.exceptions.OutOfMemoryError):
        load(small, "f", [header, *cut(file, MIB // 2)])
    assert small("GET", "other") == b"kept"


def test_a_full_cache_makes_room_for_a_modest_filter(start):
    server = start(maxmemory=32 * MIB, maxmemory_policy="allkeys-lru")
    for number in range(400):
        server("SET", number, bytes(100_000))
    assert server.wire("CF.RESERVE", "f", 1_000_000) == "+OK"


def test_above_maxmemory_only_adds_are_refused(server):
    insert(server, "f", ["a", "b"])
    server.configure("maxmemory", 1)
    assert server.wire("CF.ADD", "f", "c").startswith("-OOM")
    assert (server("CF.DEL", "f", "a"), server("CF.EXISTS", "f", "b"), server("CF.COMPACT", "f")) == (1, 1, b"OK")


@pytest.mark.parametrize("options", [[], ["WINDOW", HOUR_MS]], ids=["plain", "window"])
def test_followers_refuse_the_growth_that_the_primary_refused(start, start_replica, options):
    server = start(appendonly="yes", appendfsync="no", repl_backlog_size=16384)
    replica = start_replica(server)
    server("CF.RESERVE", "f", 300_000, "RATE", 0.00001, *options)
    figures = stats(server, "f")
    offered = items(figures["capacity"] * 13 // 10)
    replies = insert(server, "f", offered[: figures["capacity"]])
    catch_up(replica, server)
    leave_room(server, figures["memory_bytes"])

    while len(replies) < len(offered) and replies[-500:].count(-1) < 250:
        replies += server("CF.INSERT", "f", "ITEMS", *offered[len(replies) :][:500])
    assert -1 in replies and stats(server, "f")["resizes"] == 0
    assert OOM in [server.wire("CF.ADD", "f", item) for item in items(30, "single")]
    catch_up(replica, server)
    assert digests(replica) == digests(server)

    server.configure("maxmemory", 0)
    assert insert(server, "f", items(1000, "later")) == [1] * 1000
    catch_up(replica, server)
    server.crash_and_restart()
    assert digests(replica) == digests(server)
    assert all(find(server, "f", [item for item, reply in zip(offered, replies) if reply == 1]))


def test_a_followers_own_maxmemory_refuses_nothing(start):
    server = start(appendonly="yes", appendfsync="always")
    server("CF.RESERVE", "f", 10_000_000)
    server("CF.ADD", "f", "a")
    server.configs["maxmemory"] = 5 * MIB
    server.crash_and_restart()
    assert server("CF.EXISTS", "f", "a") == 1
