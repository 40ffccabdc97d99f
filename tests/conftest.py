import pytest
from hypothesis import settings

from support.client import Client

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def start_client(tmp_path):
    """Starts servers in the test's folder, given capabilities or settings."""
    started = []

    def start(**options):
        started.append(Client(tmp_path, **options))
        return started[-1]

    yield start
    for one in started:
        one.close()


@pytest.fixture
def client(start_client):
    return start_client()
