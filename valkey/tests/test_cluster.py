"""Three shards, each with a replica, under writes."""

import itertools
import threading

import pytest
import redis
from filters import HOUR_MS, catch_up, digests
from redis.crc import key_slot
from servers import HOST, wait_for

SLOTS = 16384
# One on each shard, and a window filter in the slot of the first.
KEYS = ["{b}plain", "{c}plain", "{a}plain", "{b}window"]
MOVING_SLOT = key_slot(b"b")


def cluster(node, *words):
    """Bypasses redis-py's parsing, which differs from one subcommand to the next."""
    return node("CLUSTER", *words)


def node_id(node):
    return cluster(node, "MYID")


def owner(node, slot):
    """The port of the slot's primary, as `node` sees it."""
    return next((primary[1] for first, last, primary, *_ in cluster(node, "SLOTS") if first <= slot <= last), None)


class Writer(threading.Thread):
    """Adds to every key, and records the items that a primary and its replica have acknowledged."""

    def __init__(self, nodes):
        super().__init__(daemon=True)
        self.clients = {node: node.connect() for node in nodes}
        self.stopping = False
        # The node that has taken over, and has no replica to wait for.
        self.heir = None
        self.safe = {key: [] for key in KEYS}

    def run(self):
        for item, key in enumerate(itertools.cycle(KEYS)):
            if self.stopping:
                return
            for node, client in self.clients.items():
                if not node.is_running():
                    continue
                needed = int(node is not self.heir)
                pipeline = client.pipeline(transaction=False)
                pipeline.execute_command("CF.INSERT", key, "NOCREATE", "ITEMS", item).wait(needed, 1000)
                try:
                    added, replicas = pipeline.execute()
                except (redis.ResponseError, redis.ConnectionError):
                    continue
                if added == [True] and replicas >= needed:
                    self.safe[key].append(item)
                break

    def make_progress(self):
        before = {key: len(safe) for key, safe in self.safe.items()}
        wait_for(lambda: all(len(self.safe[key]) > before[key] + 30 for key in KEYS))


@pytest.fixture
def nodes(start):
    """Three primaries, and then their replicas."""
    # No node is taken for dead, however slow the machine.
    nodes = [start(cluster_enabled="yes", cluster_node_timeout=120_000, cluster_announce_ip=HOST) for _ in range(6)]
    for shard, primary in enumerate(nodes[:3]):
        cluster(primary, "SET-CONFIG-EPOCH", shard + 1)
        cluster(primary, "ADDSLOTSRANGE", SLOTS * shard // 3, SLOTS * (shard + 1) // 3 - 1)
    for node, other in itertools.combinations(nodes, 2):
        cluster(node, "MEET", HOST, other.port, other.bus_port)
    ids = [node_id(node) for node in nodes]
    wait_for(lambda: all(id in cluster(node, "NODES") for node in nodes for id in ids))
    for primary, replica in zip(nodes, nodes[3:]):
        cluster(replica, "REPLICATE", node_id(primary))
    wait_for(lambda: all(replica.info("master_link_status") == "up" for replica in nodes[3:]))
    wait_for(lambda: all(b"cluster_state:ok" in cluster(node, "INFO") for node in nodes))
    return nodes


def migrate_by_keys(source, target):
    cluster(target, "SETSLOT", MOVING_SLOT, "IMPORTING", node_id(source))
    cluster(source, "SETSLOT", MOVING_SLOT, "MIGRATING", node_id(target))
    source("MIGRATE", HOST, target.port, "", 0, 60_000, "KEYS", *cluster(source, "GETKEYSINSLOT", MOVING_SLOT, 10))
    for node in [target, source]:
        cluster(node, "SETSLOT", MOVING_SLOT, "NODE", node_id(target))


def migrate_atomically(source, target):
    cluster(source, "MIGRATESLOTS", "SLOTSRANGE", MOVING_SLOT, MOVING_SLOT, "NODE", node_id(target))


def test_a_migration_and_a_failover_lose_nothing(nodes):
    with redis.RedisCluster(HOST, nodes[0].port) as client:
        for key in KEYS:
            client.execute_command("CF.RESERVE", key, 4, *(["WINDOW", HOUR_MS] if "window" in key else []))
    source, target, heir = nodes[0], nodes[1], nodes[4]
    writer = Writer(nodes)
    writer.start()
    try:
        writer.make_progress()
        if source.info("valkey_version"):
            migrate_atomically(source, nodes[2])
            source = nodes[2]
            wait_for(lambda: all(owner(node, MOVING_SLOT) == source.port for node in nodes))
            writer.make_progress()
        migrate_by_keys(source, target)
        wait_for(lambda: all(owner(node, MOVING_SLOT) == target.port for node in nodes))
        writer.make_progress()

        target.kill()
        writer.heir = heir
        cluster(heir, "FAILOVER", "TAKEOVER")
        wait_for(lambda: all(owner(node, MOVING_SLOT) == heir.port for node in nodes if node is not target))
        writer.make_progress()
    finally:
        writer.stopping = True
        writer.join()

    with redis.RedisCluster(HOST, heir.port) as client:
        for key, safe in writer.safe.items():
            assert all(client.cf().mexists(key, *safe)), key
    catch_up(nodes[5], nodes[2])
    nodes[5]("READONLY")
    assert digests(nodes[5]) == digests(nodes[2])
