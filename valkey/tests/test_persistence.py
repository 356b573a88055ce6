"""Every way in which the server stores or moves a value."""

import itertools
import random
import threading

import pytest
import redis
from filters import churn, cut, digests, dump, find, insert, items, load, wait_for_rewrite
from servers import HOST, wait_for


def fill(server):
    """Stores every kind of value. Returns the chunks that the key `half` still lacks."""
    churn(server, seed=2)
    server("CF.RESERVE", "empty", 100)
    server("CF.RESERVE", "several chunks", 1_500_000)
    insert(server, "several chunks", items(1000))
    header, (_, file) = dump(server, "bare")
    chunks = cut(file, len(file) // 4)
    load(server, "header only", [header])
    load(server, "half", [header, *chunks[:2]])
    return chunks[2:]


def assert_finishes(server, chunks):
    load(server, "half", chunks)
    assert digests(server)[b"half"] == digests(server)[b"bare"]


def test_rdb(server):
    rest, before = fill(server), digests(server)
    server("BGSAVE")
    wait_for(lambda: not server.info("rdb_bgsave_in_progress"))
    server.crash_and_restart()
    assert digests(server) == before
    assert_finishes(server, rest)


def test_aof(start):
    server = start(appendonly="yes", appendfsync="no")
    rest, before = fill(server), digests(server)
    server.configs |= {"cuculus.cf-rate": 0.001, "cuculus.cf-expansion-factor": 0, "cuculus.cf-bucket-size": 200}
    server.crash_and_restart()
    assert digests(server) == before
    assert_finishes(server, rest)


@pytest.mark.parametrize("preamble", ["yes", "no"])
def test_aof_rewrite(start, preamble):
    server = start(appendonly="yes", appendfsync="no", aof_use_rdb_preamble=preamble)
    rest = fill(server)
    server("BGREWRITEAOF")
    wait_for_rewrite(server)
    assert_finishes(server, rest)
    churn(server, seed=3)
    before = digests(server)
    server.crash_and_restart()
    assert digests(server) == before


def test_kill_9_under_writes_loses_no_acknowledged_item(start):
    server = start(appendonly="yes", appendfsync="always")
    acknowledged = []

    def write(client, prefix):
        try:
            for number in itertools.count():
                batch = items(50, f"{prefix}:{number}")
                client.cf().insert("f", batch)
                acknowledged.extend(batch)
        except redis.ConnectionError:
            pass

    for round in range(1, 4):
        writer = threading.Thread(target=write, args=(server.connect(), round))
        writer.start()
        enough = len(acknowledged) + 2000
        wait_for(lambda: len(acknowledged) > enough)
        server.kill()
        writer.join()
        server.start()
        assert all(find(server, "f", acknowledged))


def test_dump_restore_and_copy(server):
    fill(server)
    for key, digest in digests(server).items():
        server("RESTORE", "restored", 0, server("DUMP", key), "REPLACE")
        server("COPY", key, "copied", "REPLACE")
        assert server("DEBUG", "DIGEST-VALUE", "restored", "copied") == digest * 2, key


def test_a_copy_is_independent(server):
    server("CF.ADD", "f", "a")
    server("COPY", "f", "g")
    server("CF.DEL", "f", "a")
    assert (server("CF.EXISTS", "f", "a"), server("CF.EXISTS", "g", "a")) == (0, 1)


def test_migrate(start, server):
    other = start()
    rest, before = fill(server), digests(server)
    server("MIGRATE", HOST, other.port, "", 0, 60_000, "KEYS", *before)
    assert (digests(server), digests(other)) == ({}, before)
    assert_finishes(other, rest)


def test_a_damaged_payload_is_refused(start):
    server = start(rdbcompression="no")
    server("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 1)
    insert(server, "f", items(100))
    payload = server("DUMP", "f")
    # The server's own parts: the type before the value, and an end mark, a version and a checksum after it.
    head, value, tail = payload[:10], payload[10:-11], payload[-11:]
    generator = random.Random(1)
    for at in range(1, len(value) - 1):
        flipped = value[:at] + bytes([value[at] ^ 1 << generator.randrange(8)]) + value[at + 1 :]
        # Byte 1 is the kind, and one flip of that makes a sound value that is half loaded.
        for damaged in [value[:at]] if at == 1 else [value[:at], flipped]:
            with pytest.raises(redis.ResponseError, match="Bad data format"):
                server("RESTORE", "g", 0, head + damaged + tail)
