"""A plugin for redis-py's tests, which cannot be collected unless some module is named `bf`."""

import pytest


@pytest.hookimpl(trylast=True)
def pytest_sessionstart(session):
    session.config.REDIS_INFO["modules"].append({"name": "bf", "ver": 0})
