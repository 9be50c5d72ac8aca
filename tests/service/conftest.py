import shutil

import httpx
import pytest

from loadtest.browser import CHROMIUM, chromium
from loadtest.processes import Service
from photolocate_service.client import Client


@pytest.fixture(scope="package")
def service(demo_library, tmp_path_factory):
    """Shared, on a copy of the demo library. A test leaves its photos as it found them."""
    path = shutil.copytree(demo_library.path, tmp_path_factory.mktemp("served") / "demo.library")
    with Service(path, "--min-replicas", "search=2") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def http(service):
    options = {"timeout": 120, "trust_env": False, "limits": httpx.Limits(max_connections=None)}
    with httpx.Client(base_url=service.url, **options) as session:
        yield session


@pytest.fixture
def client(service):
    with Client(service.url) as session:
        yield session
