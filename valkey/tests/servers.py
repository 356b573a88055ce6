"""Servers on loopback, for the tests and the benchmark."""

import random
import socket
import subprocess
import time
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

HOST = "127.0.0.1"
TARGET = Path(__file__).resolve().parent.parent / "target"
MODULE = TARGET / "release" / "libcuculus_valkey.so"

# Only a failure waits this long.
PATIENCE = 90

DEFAULTS = {
    "bind": HOST,
    "bind-source-addr": HOST,
    "save": "",
    "enable-debug-command": "local",
    "repl-diskless-sync-delay": 0,
}


def installed():
    """The server programs that `../prepare` has found. Valkey is the last, if it is there."""
    return sorted(program for program in (TARGET / "servers").iterdir() if program.exists())


def wait_for(condition):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.01)
    return value


def free_port():
    """Below the ports that outgoing connections take."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
            return port


def encode(*words):
    """A command, as it goes on the wire."""
    words = [word if isinstance(word, bytes) else str(word).encode() for word in words]
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in words)


class Server:
    """A server with a module. Calling it runs a command through redis-py, in RESP2."""

    def __init__(self, program, folder, module=MODULE, **configs):
        folder.mkdir(parents=True)
        self.program, self.folder = program, folder
        self.configs = DEFAULTS | {"dir": folder, "loadmodule": module}
        self.configs |= {name.replace("_", "-"): value for name, value in configs.items()}
        self.start()

    def start(self):
        # Another process may take a port first. Nothing connects until the port is ours.
        while not self._listens():
            if "Address already in use" not in self.log():
                raise RuntimeError(f"the server did not start:\n{self.log()}")
        self.client = self.connect(protocol=2)

    def _listens(self):
        self.port = free_port()
        configs = self.configs | {"port": self.port}
        if "cluster-enabled" in configs:
            self.bus_port = configs["cluster-port"] = free_port()
        config_file = self.folder / "server.conf"
        config_file.write_text("".join(f'{name} "{value}"\n' for name, value in configs.items()))
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen([self.program, config_file], stdout=log, stderr=log)
        try:
            wait_for(lambda: "Ready to accept connections" in self.log() or not self.is_running())
        except BaseException:
            self.kill()
            raise
        return self.is_running()

    def connect(self, **options):
        # A retry would run a write twice, or hide a dropped connection.
        return redis.Redis(HOST, self.port, socket_timeout=PATIENCE, retry=Retry(NoBackoff(), 0), **options)

    def __call__(self, *words):
        return self.client.execute_command(*words)

    def exchange(self, request):
        """Sends commands on a new connection, and returns the exact bytes of their replies."""
        end = b"$10\r\nthat's all\r\n"
        with socket.create_connection((HOST, self.port), PATIENCE) as connection:
            connection.sendall(request + encode("ECHO", "that's all"))
            replies = bytearray()
            while not replies.endswith(end):
                if not (received := connection.recv(1 << 20)):
                    raise ConnectionError("the server hung up")
                replies += received
        return bytes(replies[: -len(end)])

    def wire(self, *words, protocol=2):
        """The exact reply to a command, with a space for each line end."""
        mark = b"$4\r\nmark\r\n"
        replies = self.exchange(encode("HELLO", protocol) + encode("ECHO", "mark") + encode(*words))
        return replies.partition(mark)[2].decode("latin-1").replace("\r\n", " ").strip()

    def info(self, field):
        return self.client.info("everything").get(field)

    def configure(self, name, value):
        self.client.config_set(name, value)

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def is_running(self):
        return self.process.poll() is None

    def kill(self):
        """As `kill -9`."""
        self.process.kill()
        self.process.wait()

    def crash_and_restart(self):
        self.kill()
        self.start()

    def replay(self, *commands):
        """Restarts with these at the end of the AOF, so that they run as a primary's would."""
        self.kill()
        with open(next(self.folder.glob("appendonlydir/*.incr.aof")), "ab") as aof:
            aof.writelines(encode(*command) for command in commands)
        self.start()
