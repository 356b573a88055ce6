"""Replies and errors, byte for byte, and what the server is told about each command."""

import random

import pytest
import redis
from filters import fields, find, insert, items, stats

BOTH_PROTOCOLS = pytest.mark.parametrize("protocol", [2, 3])

# A command, its reply in RESP2, and its reply in RESP3 if that differs.
SESSION = [
    ("CF.RESERVE f 100 RATE 0.000001", "+OK"),
    ("CF.RESERVE f 100", "-ERR item exists"),
    ("CF.SCANDUMP f 0", "*2 :0 $-1", "*2 :0 _"),
    ("CF.ADD f a", ":1", "#t"),
    ("cf.add f a", ":1", "#t"),
    ("CF.ADDNX f a", ":0", "#f"),
    ("CF.ADDNX f b", ":1", "#t"),
    ("CF.INSERT f ITEMS c ITEMS", "*2 :1 :1", "*2 #t #t"),
    ("CF.INSERTNX f nocreate capacity 50 items a d d e", "*4 :0 :1 :0 :1"),
    ("CF.EXISTS f ITEMS", ":1", "#t"),
    ("CF.EXISTS f z", ":0", "#f"),
    ("CF.MEXISTS f z a", "*2 :0 :1", "*2 #f #t"),
    ("CF.MEXISTS f a", "*1 :1", "*1 #t"),
    ("CF.COUNT f a", ":2"),
    ("CF.DEL f a", ":1", "#t"),
    ("CF.DEL f z", ":0", "#f"),
    ("CF.COMPACT f", "+OK"),
    ("CF.COUNT f a", ":1"),
    ("TYPE f", "+cuculusCF"),
    ("CF.RESERVE g 4 UNKNOWN pair", "+OK"),
]

WRONG_TYPE = "-WRONGTYPE Operation against a key holding the wrong kind of value"

# A command on the key `k`, its reply if that is missing, and its reply if that is a string.
NO_FILTER = [
    ("CF.EXISTS k a", ":0", ":0"),
    ("CF.MEXISTS k a b", "*2 :0 :0", "*2 :0 :0"),
    ("CF.COUNT k a", ":0", ":0"),
    ("CF.DEL k a", "-Not found", "-Not found"),
    ("CF.COMPACT k", "-Cuckoo filter was not found", "-Cuckoo filter was not found"),
    ("CF.INFO k", "-ERR not found", WRONG_TYPE),
    ("CF.DEBUG k", "-ERR not found", WRONG_TYPE),
    ("CF.STATS k", "-ERR not found", WRONG_TYPE),
    ("CF.SCANDUMP k 0", "-ERR not found", WRONG_TYPE),
    ("CF.LOADCHUNK k 2 x", "-ERR not found", WRONG_TYPE),
    ("CF.LOADCHUNK k 1 x", "-Invalid header", WRONG_TYPE),
    ("CF.INSERT k NOCREATE ITEMS a", "-ERR not found", WRONG_TYPE),
    ("CF.INSERTNX k NOCREATE ITEMS a", "-ERR not found", WRONG_TYPE),
    ("CF.RESERVE k 10", "+OK", WRONG_TYPE),
    ("CF.ADD k a", ":1", WRONG_TYPE),
    ("CF.ADDNX k a", ":1", WRONG_TYPE),
    ("CF.INSERT k ITEMS a", "*1 :1", WRONG_TYPE),
    ("CF.INSERTNX k ITEMS a", "*1 :1", WRONG_TYPE),
]

CAPACITY_RANGE = "-Capacity must be in the range [2 * BUCKETSIZE, 1073741824]"

BAD_ARGUMENTS = {
    "CF.RESERVE k many": "-Bad capacity",
    "CF.RESERVE k 99999999999999999999": "-Bad capacity",
    "CF.RESERVE k 3": CAPACITY_RANGE,
    "CF.RESERVE k -1": CAPACITY_RANGE,
    "CF.RESERVE k 1073741825": CAPACITY_RANGE,
    "CF.RESERVE k 99 BUCKETSIZE 50": CAPACITY_RANGE,
    "CF.RESERVE k 99 BUCKETSIZE x": "-Couldn't parse BUCKETSIZE",
    "CF.RESERVE k 99 BUCKETSIZE 0": "-BUCKETSIZE: value must be in the range [1, 255]",
    "CF.RESERVE k 99 MAXITERATIONS 1.5": "-Couldn't parse MAXITERATIONS",
    "CF.RESERVE k 99 MAXITERATIONS 65536": "-MAXITERATIONS: value must be in the range [1, 65535]",
    "CF.RESERVE k 99 EXPANSION x": "-Couldn't parse EXPANSION",
    "CF.RESERVE k 99 EXPANSION -1": "-EXPANSION: value must be in the range [0, 32768]",
    "CF.RESERVE k 99 RATE 1%": "-Couldn't parse RATE",
    "CF.RESERVE k 99 WINDOW -1": "-Couldn't parse WINDOW",
    "CF.RESERVE k 99 SEED x": "-Couldn't parse SEED",
    "CF.RESERVE k 99 BUCKETSIZE": "-ERR wrong number of arguments for 'cf.reserve' command",
    "CF.INSERT k CAPACITY x ITEMS a": "-Bad capacity",
    "CF.INSERT k CAPACITY 3 ITEMS a": "-Capacity must be in the range [cf-bucket-size * 2, 1073741824]",
    "CF.INSERT k a b": "-Unknown argument received",
    "CF.INSERT k NOCREATE ITEMS": "-ERR wrong number of arguments for 'cf.insert' command",
    "CF.INSERT k NOCREATE CAPACITY": "-ERR wrong number of arguments for 'cf.insert' command",
    "CF.ADD k a b": "-ERR wrong number of arguments for 'cf.add' command",
    "CF.LOADCHUNK k 0 x": "-Invalid position",
    "CF.LOADCHUNK k -1 x": "-Invalid position",
    "CF.APPLY k ADD 0 - 11 a": "-ERR this is not a record from a primary",
}


@BOTH_PROTOCOLS
def test_replies(server, protocol):
    for command, *replies in SESSION:
        expected = replies[0] if protocol == 2 else replies[-1]
        assert server.wire(*command.split(), protocol=protocol) == expected, command


def test_missing_keys_and_other_types(server):
    for command, if_missing, if_string in NO_FILTER:
        server("DEL", "k")
        assert server.wire(*command.split()) == if_missing, command
        server("SET", "k", "kept")
        assert server.wire(*command.split()) == if_string, command
        assert server("GET", "k") == b"kept"


def test_bad_arguments_create_nothing(server):
    for command, error in BAD_ARGUMENTS.items():
        assert server.wire(*command.split()) == error, command
    for rate in ["0", "1", "-0.5", "nan", "inf", "1e-30"]:
        with pytest.raises(redis.ResponseError, match="false-positive rate"):
            server("CF.RESERVE", "k", 99, "RATE", rate)
    assert server("DBSIZE") == 0


def test_random_arguments_harm_nothing(server):
    generator = random.Random(1)
    words = "ITEMS CAPACITY NOCREATE RATE WINDOW SEED EXPANSION MAXEXPANSIONS BUCKETSIZE ADD ADDNX -".split()
    words += ["", b"\xff\0%s\r\n", 0, 1, 2, 4, 11, 1000, -1, 0.5, 1e-9, 2**40 + 1, 2**63 - 1, 2**64 - 1]
    names = [name for name in server("COMMAND LIST") if name.startswith(b"cf.")]
    insert(server, "bystander", items(100))
    pipeline = server.client.pipeline(transaction=False)
    for _ in range(20_000):
        name, key = generator.choice([*names, "DEL"]), generator.randrange(3)
        pipeline.execute_command(name, key, *generator.choices(words, k=generator.randrange(6)))
    replies = pipeline.execute(raise_on_error=False)
    assert replies.count(b"OK") > 20
    assert all(find(server, "bystander", items(100)))


@BOTH_PROTOCOLS
def test_info_echoes_the_settings(server, protocol):
    server("CF.RESERVE", "f", 1000, "BUCKETSIZE", 50, "MAXITERATIONS", 15, "EXPANSION", 3)
    insert(server, "f", items(3))
    server("CF.DEL", "f", "item:0")
    size, buckets = len(server("CF.SCANDUMP", "f", 1)[1]), -(-stats(server, "f")["capacity"] // 50)
    assert server.wire("CF.INFO", "f", protocol=protocol) == (
        f"{'*16' if protocol == 2 else '%8'} +Size :{size} +Number of buckets :{buckets} +Number of filters :1"
        " +Number of items inserted :2 +Number of items deleted :1 +Bucket size :50 +Expansion rate :4"
        " +Max iterations :15"
    )
    line = f"bktsize:50 buckets:{buckets} items:2 deletes:1 filters:1 max_iterations:15 expansion:4"
    assert server("CF.DEBUG", "f").decode() == line


def test_stats_is_a_map(server):
    server("CF.RESERVE", "f", 1000, "EXPANSION", 0)
    insert(server, "f", items(900))
    figures = server.connect(protocol=3, decode_responses=True).execute_command("CF.STATS", "f")
    assert (figures["len"], figures["resizes"], figures["window_ms"]) == (900, 0, 0)
    assert figures["max_capacity"] == figures["capacity"] >= 1000
    assert 0 < figures["false_positive_rate"] < 0.01 < figures["load_factor"] < 1


def test_any_bytes_are_an_item(server):
    odd = [b"", b"\0", b"\0\0", b"a\0b", b"\xff\xfe", b"\r\n", b"%s%n", bytes(range(256)) * 4096]
    server("CF.RESERVE", b"\0\xff", 100, "RATE", 1e-6)
    assert insert(server, b"\0\xff", odd, "CF.INSERTNX") == [1] * len(odd)
    assert find(server, b"\0\xff", [*odd, b"a", b"a\0c"]) == [1] * len(odd) + [0, 0]


def test_a_bare_filter_grows_and_keeps_its_rate(server):
    server("CF.ADD", "f", "first")
    assert all(reply == 1 for reply in insert(server, "f", items(200_000)))
    assert all(find(server, "f", items(200_000)))
    assert sum(find(server, "f", items(50_000, "other"))) < 500
    assert stats(server, "f")["max_capacity"] >= 2**36


def test_rate_is_kept(server):
    server("CF.RESERVE", "f", 20_000, "EXPANSION", 0, "RATE", 0.0001, "SEED", 1)
    insert(server, "f", items(20_000))
    assert sum(find(server, "f", items(50_000, "other"))) < 15


def test_an_item_has_any_number_of_copies(server):
    assert insert(server, "f", ["hot"] * 1000 + items(3000) * 5) == [1] * 16_000
    assert server("CF.COUNT", "f", "hot") >= 1000
    assert all(server("CF.DEL", "f", "hot") for _ in range(1000))
    assert all(find(server, "f", items(3000)))


@pytest.mark.parametrize(
    "options, room, error",
    [(["EXPANSION", 0], 1000, "-Filter is full"), (["MAXEXPANSIONS", 2], 4000, "-Maximum expansions reached")],
)
def test_a_full_filter_refuses_and_loses_nothing(server, options, room, error):
    server("CF.RESERVE", "f", 1000, "RATE", 1e-5, "SEED", 1, *options)
    offered = items(12_000)
    replies = insert(server, "f", offered)
    assert replies[:room] == [1] * room
    assert server.wire("CF.ADD", "f", "late") == server.wire("CF.ADDNX", "f", "late") == error
    assert server.wire("CF.INSERT", "f", "ITEMS", "late") == "*1 :-1"
    assert server.wire("CF.INSERT", "f", "ITEMS", "late", protocol=3) == "*1 #f"
    assert server.wire("CF.INSERTNX", "f", "ITEMS", "late", "item:0", protocol=3) == "*2 :-1 :0"
    assert all(find(server, "f", [item for item, reply in zip(offered, replies) if reply == 1]))


def test_compact_gives_memory_back(server):
    server("CF.RESERVE", "f", 1_000_000)
    insert(server, "f", items(100))
    before = server("MEMORY USAGE", "f")
    server("CF.COMPACT", "f")
    assert server("MEMORY USAGE", "f") < before / 10
    assert all(find(server, "f", items(100)))


def test_only_a_change_aborts_a_watch(server):
    server("CF.ADD", "f", "a")
    for command, outcome in [("CF.ADDNX", [b"OK"]), ("CF.ADD", None), ("CF.DEL", None)]:
        server("WATCH", "f")
        server(command, "f", "a")
        server("MULTI")
        server("SELECT", 0)
        assert server("EXEC") == outcome, command


def test_flags_and_key_specs(server):
    reads = "exists mexists count info debug stats scandump".split()
    inserts = "reserve add addnx insert insertnx loadchunk apply".split()
    for name in [*reads, *inserts, "del", "compact"]:
        description = server.wire("COMMAND", "INFO", f"cf.{name}").split()
        assert ("+readonly" in description) == ("+RO" in description) == (name in reads), name
        assert ("+write" in description) == ("+RW" in description) == (name not in reads), name
        assert ("+denyoom" in description) == (name in inserts), name
    assert server.wire("COMMAND", "GETKEYS", "CF.INSERT", "f", "ITEMS", "a") == "*1 $1 f"


def test_acl_category(server):
    if server.info("redis_version").startswith("7.0"):
        pytest.skip("Redis 7.0 lets no module add an ACL category")
    server("ACL SETUSER", "reader", "on", "nopass", "~*", "+@cuckoo", "-@write")
    reader = server.connect(username="reader", password="any").cf()
    assert not reader.exists("f", "a")
    with pytest.raises(redis.exceptions.NoPermissionError):
        reader.add("f", "a")
    assert len(server("ACL CAT", "cuckoo")) == 16


def test_configs_are_the_defaults_of_new_filters(start):
    server = start(**{"cuculus.cf-bucket-size": 7})
    defaults = {"initial-size": "1024", "max-iterations": "20", "expansion-factor": "1", "max-expansions": "32"}
    for name, default in (defaults | {"rate": "0.01", "bucket-size": "7"}).items():
        assert server.client.config_get(f"cuculus.cf-{name}") == {f"cuculus.cf-{name}": default}
    for name, bad in [("initial-size", 3), ("bucket-size", 256), ("rate", 1), ("rate", "x"), ("rate", 1e-30)]:
        with pytest.raises(redis.ResponseError):
            server.configure(f"cuculus.cf-{name}", bad)
    assert server.client.config_get("cuculus.cf-rate") == {"cuculus.cf-rate": "0.01"}

    for name, value in [("initial-size", 5000), ("expansion-factor", 0), ("rate", 0.00001)]:
        server.configure(f"cuculus.cf-{name}", value)
    insert(server, "f", items(5000))
    figures, info = stats(server, "f"), fields(server, "CF.INFO", "f")
    assert 5000 <= figures["max_capacity"] < 6000 and float(figures["false_positive_rate"]) < 0.00001
    assert (info["Bucket size"], info["Expansion rate"]) == (7, 0)

    server("CONFIG REWRITE")
    assert "0.00001" in (server.folder / "server.conf").read_text().replace("1e-05", "0.00001")


def test_redis_8_has_the_configs_under_their_bare_names(server):
    is_redis_8 = server.info("valkey_version") is None and int(server.info("redis_version").split(".")[0]) >= 8
    assert server.client.config_get("cf-bucket-size") == ({"cf-bucket-size": "2"} if is_redis_8 else {})


def test_a_bad_config_stops_the_server_from_starting(start):
    with pytest.raises(RuntimeError, match="false-positive rate must be"):
        start(**{"cuculus.cf-rate": 2})
