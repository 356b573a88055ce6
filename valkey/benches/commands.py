"""Measures each command's server CPU time, and each filter's memory and false-positive rate.

The floor is a look-up of the same shape on a key that holds a string: the server parses, finds the
key and replies, and no filter works. The filters and the floor take turns, a block of items at a time.
"""

import argparse
import socket
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from servers import HOST, MODULE, Server, encode, installed

BATCH = 1000
PIPELINE = 100
BLOCK = 200_000
STAGES = 10
SINGLES = 5000
PROBES = 1_000_000
BARE_KEYS = 10_000
FLOOR = "floor"


def encoded_items(first, count):
    """Items of 12 bytes, each as it goes on the wire."""
    return (b"$12\r\n%012d\r\n" % number for number in range(first, first + count))


@dataclass
class Step:
    """One command, over a run of items."""

    name: str
    first: int
    count: int

    def __post_init__(self):
        self.is_batch = self.name in ("INSERT", "INSERTNX", "MEXISTS")
        self.floor = "MEXISTS" if self.is_batch else "EXISTS"
        size = BATCH if self.is_batch else 1
        starts = range(self.first, self.first + self.count, size)
        self.tails = [b"".join(encoded_items(start, size)) for start in starts]

    def blocks(self):
        size = BLOCK // BATCH if self.is_batch else SINGLES
        return [self.tails[start : start + size] for start in range(0, len(self.tails), size)]

    def requests(self, name, key, tails):
        """What to send at a time, and how many lines come back for it."""
        words = [f"CF.{name}", key, *["ITEMS"] * name.startswith("INSERT")]
        size = BATCH if self.is_batch else 1
        head = b"*%d\r\n" % (len(words) + size) + encode(*words).partition(b"\r\n")[2]
        if self.is_batch:
            return [head + tail for tail in tails], BATCH + 1
        return [head + head.join(tails[at : at + PIPELINE]) for at in range(0, len(tails), PIPELINE)], PIPELINE


@dataclass
class Subject:
    name: str
    server: Server
    # What follows the key in `CF.RESERVE`. Without it, the first add creates the filter.
    options: list | None = None

    def run(self, step, tails):
        """Returns the server's CPU nanoseconds, and the replies."""
        requests, lines = step.requests(step.floor if self.name == FLOOR else step.name, self.name, tails)
        replies = []
        with socket.create_connection((HOST, self.server.port)) as connection:
            before = self.cpu_seconds()
            for request in requests:
                connection.sendall(request)
                missing = lines
                while missing:
                    replies.append(connection.recv(1 << 16))
                    if not replies[-1] or b"-" in replies[-1]:
                        raise RuntimeError(f"{self.name} refused CF.{step.name}: {replies[-1][:200]}")
                    missing -= replies[-1].count(b"\n")
            return (self.cpu_seconds() - before) * 1e9, b"".join(replies)

    def cpu_seconds(self):
        info = self.server.client.info("cpu")
        return info["used_cpu_user"] + info["used_cpu_sys"]

    def free(self):
        """Deletes the filter. Returns what `MEMORY USAGE` said, and what the allocator got back."""
        reported, before = self.server("MEMORY USAGE", self.name), used_memory(self.server)
        self.server("DEL", self.name)
        return reported, before - used_memory(self.server)


def used_memory(server):
    return server.client.info("memory")["used_memory"]


def plan(items):
    """The adds fill each filter to `items`, and each is used at every stage. Then come misses and deletes."""
    steps, first = [], 0
    others = [("INSERTNX", 2 * SINGLES), ("ADD", SINGLES), ("ADDNX", SINGLES)]
    bulk = ("INSERT", (items // STAGES - 4 * SINGLES) // 2)
    for name, count in [bulk, *others, bulk] * STAGES:
        steps.append(Step(name, first, count))
        first += count
    steps.append(Step("MEXISTS", items, PROBES))
    for name, first in [("EXISTS", items + PROBES), ("COUNT", items + 2 * PROBES), ("DEL", 0)]:
        steps.append(Step(name, first, STAGES * SINGLES))
    return steps


def run_round(subjects, steps, figures):
    """Appends a figure to `figures[subject, column]`."""
    for subject in subjects:
        if subject.options:
            subject.server("CF.RESERVE", subject.name, *subject.options)
    nanoseconds, counts, hits = Counter(), Counter(), Counter()
    for step in steps:
        counts[step.name] += step.count
        able = [subject for subject in subjects if not (step.name == "DEL" and "WINDOW" in (subject.options or []))]
        for tails in step.blocks():
            for subject in able:
                spent, replies = subject.run(step, tails)
                nanoseconds[subject.name, step.name] += spent
                hits[subject.name, step.name] += replies.count(b":1\r")
    for (name, command), spent in nanoseconds.items():
        figures[name, command].append(spent / counts[command])
        figures[name, command, FLOOR].append(spent / nanoseconds[FLOOR, command])
    for subject in subjects[1:]:
        reported, allocated = subject.free()
        figures[subject.name, "rate"].append(hits[subject.name, "MEXISTS"] / PROBES)
        figures[subject.name, "reported"].append(reported)
        figures[subject.name, "allocated"].append(allocated)


def bare_key_bytes(server):
    """What a key made by `CF.ADD` costs: as `CF.INFO` and `MEMORY USAGE` say, and with all overheads."""
    before = used_memory(server)
    for key in range(BARE_KEYS):
        server("CF.ADD", key, "item")
    return [server("CF.INFO", 0)[1], server("MEMORY USAGE", 0), round((used_memory(server) - before) / BARE_KEYS)]


def print_table(header, rows):
    print()
    for row in [header, ["---"] + ["--:"] * (len(header) - 1), *rows]:
        print("|", " | ".join(map(str, row)), "|")


def report(subjects, steps, figures):
    commands = list(dict.fromkeys(step.name for step in steps))

    def cell(name, command):
        if not (times := figures[name, command]):
            return ""
        return f"{median(times):.0f}" + f" ({median(figures[name, command, FLOOR]):.2f})" * (name != FLOOR)

    def sizes(name):
        megabytes = [f"{median(figures[name, column]) / 1e6:.2f}" for column in ["reported", "allocated"]]
        return [name, *megabytes, f"{median(figures[name, 'rate']):.3%}"]

    rows = [[subject.name, *(cell(subject.name, command) for command in commands)] for subject in subjects]
    print_table(["ns an item (times the floor)", *commands], rows)
    print_table(
        ["filter", "MEMORY USAGE, MB", "used_memory, MB", "false positives"], [sizes(s.name) for s in subjects[1:]]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", type=Path, metavar="LIBRARY", help="a second module with the CF.* commands")
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10], help="items in each filter (default: 1 10)")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of this many (default: 3)")
    parser.add_argument("--server", type=Path, default=installed()[-1], help="the program (default: %(default)s)")
    flags = parser.parse_args()
    if min(flags.rounds, *flags.millions) < 1:
        parser.error("--rounds and --millions must be at least 1")

    with ExitStack() as stack:
        folder, servers = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        for name, module in [("cuculus", MODULE), ("other", flags.other)]:
            if module:
                servers[name] = Server(flags.server, folder / name, module.resolve(), lazyfree_lazy_user_del="no")
                stack.callback(servers[name].kill)
        ours, other = servers["cuculus"], servers.get("other")
        ours("SET", FLOOR, "no filter")
        for items in [millions * 1_000_000 for millions in flags.millions]:
            subjects = [
                Subject(FLOOR, ours),
                Subject("fixed", ours, [items, "EXPANSION", 0]),
                Subject("reserved", ours, [items]),
                Subject("grown", ours),
                Subject("window", ours, [items, "EXPANSION", 0, "WINDOW", 3_600_000]),
            ]
            if other:
                # With room to spare, a module that chains tables needs only one.
                subjects += [Subject("other", other, [items]), Subject("other, roomy", other, [2 * items])]
            steps, figures = plan(items), defaultdict(list)
            for _ in range(flags.rounds):
                run_round(subjects, steps, figures)
            print(f"\n{items:,} items")
            report(subjects, steps, figures)
        rows = [[name, *bare_key_bytes(server)] for name, server in servers.items()]
        print_table(["bytes of a bare key", "CF.INFO", "MEMORY USAGE", "used_memory"], rows)


if __name__ == "__main__":
    main()
