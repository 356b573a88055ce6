"""redis-py's own tests of `CF.*`, from its source package."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from servers import HOST, TARGET


@pytest.mark.parametrize("protocol", [2, 3])
def test_redis_py(server, protocol):
    url = f"redis://{HOST}:{server.port}/0"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "pretend_bf", "-k", "test_cf_"]
    command += ["tests/test_bloom.py", "tests/test_asyncio/test_bloom.py"]
    command += [f"--redis-url={url}", f"--redis-mod-url={url}", f"--protocol={protocol}"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    run = subprocess.run(command, cwd=TARGET / "python" / "redis-py", env=environment, text=True, capture_output=True)
    assert run.returncode == 0 and "10 passed" in run.stdout, run.stdout + run.stderr
