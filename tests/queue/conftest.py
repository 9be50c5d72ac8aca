import uuid

import pytest

from loadtest.processes import free_port
from photolocate_service.settings import QueueSettings
from tests.redis_server import SERVERS, redis_server


@pytest.fixture(scope="package", params=SERVERS)
def redis_url(request, tmp_path_factory):
    port = free_port()
    with redis_server(tmp_path_factory.mktemp("redis"), "--port", port, binary=request.param):
        yield f"redis://127.0.0.1:{port}"


@pytest.fixture
def queue_settings(redis_url):
    return QueueSettings(redis_url, uuid.uuid4().hex)


@pytest.fixture
def anyio_backend():
    return "asyncio"
