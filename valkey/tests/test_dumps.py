"""`CF.SCANDUMP` and `CF.LOADCHUNK`."""

import random
import struct
import subprocess
import zlib

import pytest
from filters import HALF_LOADED, KINDS, MIB, churn, cut, digests, dump, fields, find, insert, items, load
from servers import TARGET

BAD_CHUNK = "-Couldn't load chunk!"


@pytest.fixture
def small(server):
    """The header and the file of a filter."""
    insert(server, "source", items(500))
    (_, header), (_, file) = dump(server, "source")
    return header, file


def run_example(action, path, entries):
    command = [TARGET / "release" / "examples" / "file", action, path]
    return subprocess.run(command, input="\n".join(entries), text=True, capture_output=True, check=True).stdout.split()


def test_every_kind_comes_back_the_same(server):
    churn(server, seed=1)
    for key in KINDS:
        server("CF.INSERT", key, "ITEMS", "so that it is not empty")
        load(server, "copy", dump(server, key))
        assert digests(server)[b"copy"] == digests(server)[key.encode()], key
        assert fields(server, "CF.INFO", "copy") == fields(server, "CF.INFO", key), key
        server("DEL", "copy")


def test_the_crate_loads_a_dump(small, tmp_path):
    (tmp_path / "file").write_bytes(small[1])
    assert run_example("find", tmp_path / "file", items(500)) == items(500)
    assert len(run_example("find", tmp_path / "file", items(500, "other"))) < 25


def test_the_crates_file_loads_whole_or_in_chunks(server, tmp_path):
    run_example("build", tmp_path / "file", items(5000))
    file = (tmp_path / "file").read_bytes()
    header = struct.pack("<8sQHHH", b"cuculus1", 0, 2, 20, 1)
    load(server, "whole", [(1, file)])
    load(server, "chunks", [(1, header + struct.pack("<I", zlib.crc32(header))), *cut(file, 1000)])
    assert all(find(server, "whole", items(5000)))
    assert digests(server)[b"whole"] == digests(server)[b"chunks"]


def test_each_large_dump_is_of_one_moment(server):
    server("CF.RESERVE", "f", 10_000_000)
    scans = []
    for round in range(2):
        insert(server, "f", items(2000, round))
        scan = dump(server, "f")
        scans.append((digests(server)[b"f"], [next(scan), next(scan)], scan))
    insert(server, "f", items(2000, "later"))
    server("SAVE")
    for digest, chunks, scan in scans:
        chunks += scan
        assert len(chunks) == 3 and len(chunks[1][1]) == 16 * MIB
        load(server, "copy", chunks)
        assert digests(server)[b"copy"] == digest
        server("DEL", "copy")


def test_a_scan_that_has_ended_says_so(server):
    server("CF.RESERVE", "f", 10_000_000)
    server("CF.ADD", "f", "a")
    cursors = [server("CF.SCANDUMP", "f", 1)[0] for _ in range(9)]
    for cursor in [cursors[0], cursors[1] + 1, -1, "x", 2**53]:
        assert server.wire("CF.SCANDUMP", "f", cursor) == "-Invalid position"
    assert len(list(dump(server, "f", cursors[1]))) == 1
    server("CF.COMPACT", "f")
    assert server.wire("CF.SCANDUMP", "f", cursors[2]) == "-Invalid position"


def test_bad_headers(server, small):
    header, file = small
    flipped = [header[:at] + bytes([header[at] ^ 1]) + header[at + 1 :] for at in range(len(header))]
    redisbloom_sized = bytes(38)
    for chunk in [b"", header[:-1], header + b"\0", redisbloom_sized, file[:-1], file + b"\0", *flipped]:
        assert server.wire("CF.LOADCHUNK", "f", 1, chunk) == "-Invalid header"
    assert not server("EXISTS", "f")


def test_no_chunk_overwrites_a_filter(server, small):
    before = digests(server)
    assert server.wire("CF.LOADCHUNK", "source", 1, small[0]) == "-ERR item exists"
    assert server.wire("CF.LOADCHUNK", "source", *cut(small[1], MIB)[0]) == BAD_CHUNK
    assert digests(server) == before


def test_a_refused_chunk_changes_nothing(server, small):
    header, file = small
    first, second, *rest = cut(file, 300)
    load(server, "f", [(1, header), first])
    for cursor, chunk in [first, rest[0], rest[-1], (second[0], second[1][1:]), (first[0], b"")]:
        assert server.wire("CF.LOADCHUNK", "f", cursor, chunk) == BAD_CHUNK
    load(server, "f", [second, *rest])
    assert digests(server)[b"f"] == digests(server)[b"source"]


def test_damaged_files_are_refused(server, small):
    header, file = small
    generator = random.Random(1)
    load(server, "f", [(1, header)])
    for _ in range(100):
        at = generator.randrange(1, len(file))
        flipped = file[:at] + bytes([file[at] ^ 1 << generator.randrange(8)]) + file[at + 1 :]
        for damaged in [flipped, file[:at], file + file[:at], generator.randbytes(at)]:
            assert server.wire("CF.LOADCHUNK", "f", 1 + len(damaged), damaged).startswith("-")
    assert "fails its checksum" in server.log()
    assert server.wire("CF.EXISTS", "f", "a") == HALF_LOADED


def test_a_file_gets_no_table_larger_than_itself(start, server):
    server("CF.RESERVE", "f", 100_000_000)
    beginning = server("CF.SCANDUMP", "f", 1)[1][:1000]
    other = start()
    assert other.wire("CF.LOADCHUNK", "f", 1, beginning) == "-Invalid header"
    assert other.info("used_memory_peak") < 20 * MIB


def test_a_half_loaded_filter_is_refused_as_such(server, small):
    load(server, "f", [(1, small[0])])
    for command in ["EXISTS a", "MEXISTS a", "COUNT a", "ADD a", "INSERTNX ITEMS a", "DEL a", "INFO", "SCANDUMP 0"]:
        name, *args = command.split()
        assert server.wire(f"CF.{name}", "f", *args) == HALF_LOADED
