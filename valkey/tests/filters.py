"""What the tests do to filters."""

import random
import time

from servers import wait_for

HOUR_MS = 3_600_000
MIB = 1 << 20
OOM = "-OOM the filter would not fit in the memory that the server has left"
HALF_LOADED = "-ERR the filter is half loaded; send its other chunks with CF.LOADCHUNK, or delete the key"


def items(count, prefix="item"):
    return [f"{prefix}:{number}" for number in range(count)]


def in_batches(server, command, entries):
    replies = []
    for first in range(0, len(entries), 5000):
        replies += server(*command, *entries[first : first + 5000])
    return replies


def insert(server, key, entries, command="CF.INSERT"):
    return in_batches(server, [command, key, "ITEMS"], entries)


def find(server, key, entries):
    return in_batches(server, ["CF.MEXISTS", key], entries)


def fields(server, command, key):
    reply = server(command, key)
    return {name.decode(): value for name, value in zip(reply[::2], reply[1::2])}


def stats(server, key):
    return fields(server, "CF.STATS", key)


def dump(server, key, cursor=0):
    """Yields each cursor and chunk after `cursor`."""
    while True:
        cursor, chunk = server("CF.SCANDUMP", key, cursor)
        if cursor == 0:
            return
        yield cursor, chunk


def load(server, key, chunks):
    for cursor, chunk in chunks:
        assert server("CF.LOADCHUNK", key, cursor, chunk) == b"OK"


def cut(file, size):
    """A file as the chunks that follow a header."""
    ends = [*range(size, len(file), size), len(file)]
    more = 1 << 40
    return [(1 + end + more * (end < len(file)), file[start:end]) for start, end in zip([0, *ends], ends)]


def add_at(server, key, item, hours_ago):
    """Adds to a window filter as a primary did some time ago."""
    milliseconds = int(time.time() * 1000 - hours_ago * HOUR_MS)
    assert server("CF.APPLY", key, "ADD", milliseconds, "-", "1", item) == b"OK"


def digests(server):
    """A digest of every byte of each value."""
    return {key: server("DEBUG", "DIGEST-VALUE", key) for key in server("KEYS", "*")}


def catch_up(replica, primary):
    offset = primary.info("master_repl_offset")
    wait_for(lambda: replica.info("slave_repl_offset") >= offset)


def wait_for_rewrite(server):
    wait_for(lambda: not server.info("aof_rewrite_in_progress") and not server.info("aof_rewrite_scheduled"))
    assert server.info("aof_last_bgrewrite_status") == "ok"


KINDS = {
    "fixed": [3000, "EXPANSION", 0],
    "growable": [100, "BUCKETSIZE", 3, "MAXITERATIONS", 15, "RATE", 0.05],
    "capped": [200, "MAXEXPANSIONS", 2],
    "window": [100, "WINDOW", HOUR_MS],
    "brief window": [500, "WINDOW", 30],
    "fixed window": [500, "WINDOW", HOUR_MS, "EXPANSION", 0],
}


def churn(server, seed, commands=1500):
    """Runs a seeded mix of every write on every kind of filter, with repeats, growth and refusals."""
    generator = random.Random(seed)
    pipeline = server.client.pipeline(transaction=False)
    for key, options in KINDS.items():
        if not server("EXISTS", key):
            server("CF.RESERVE", key, *options)

    def item():
        return generator.randrange(generator.choice([20, 2000, 10**9]))

    for _ in range(commands):
        key = generator.choice([*KINDS, "bare"])
        batch = [item() for _ in range(generator.choice([1, 2, 30, 300]))]
        choices = [
            ["CF.ADD", key, item()],
            ["CF.ADDNX", key, item()],
            ["CF.DEL", key, item()],
            ["CF.INSERT", key, "ITEMS", *batch],
            ["CF.INSERTNX", key, "ITEMS", *batch],
            ["CF.MEXISTS", key, *batch],
            ["CF.SCANDUMP", key, 1],
            ["CF.COMPACT", key],
        ]
        pipeline.execute_command(*generator.choices(choices, [8, 8, 8, 4, 4, 2, 1, 1])[0])
    pipeline.execute(raise_on_error=False)
    assert stats(server, "growable")["len"] > commands
