import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from redis import Redis

from loadtest.processes import free_port
from photolocate_service.errors import StartError
from photolocate_service.host.private_redis import private_redis
from photolocate_service.host.queue_name import stored_queue_name
from photolocate_service.queue.requirements import check_redis
from tests.redis_server import redis_server


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--appendonly", "no"], "append-only"),
        (["--maxmemory", "1gb", "--maxmemory-policy", "volatile-lru"], "evicts"),
    ],
)
def test_a_redis_that_could_lose_jobs_is_refused_unless_accepted(tmp_path, options, words):
    url = f"redis://127.0.0.1:{(port := free_port())}"
    with redis_server(tmp_path, "--port", port, *options):
        with pytest.raises(StartError, match=words):
            check_redis(url, accept_lossy=False)
        check_redis(url, accept_lossy=True)


@pytest.mark.parametrize("shape", ["redis://:{}@127.0.0.1:{}", "http://:{}@127.0.0.1:{}"])
@pytest.mark.parametrize("password", ["s3cret", "s3cret/x", "s3cret#x", "x@s3cret", "[s3cret]"])
def test_no_refusal_quotes_the_password(tmp_path, shape, password):
    with redis_server(tmp_path, "--port", port := free_port(), "--requirepass", "other"):
        with pytest.raises(StartError) as refusal:
            check_redis(shape.format(password, port), accept_lossy=False)
        assert "s3cret" not in str(refusal.value)


def test_the_private_redis_starts_whatever_locale_is_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "xx_XX.UTF-8")
    with (
        TemporaryDirectory(dir="/tmp") as scratch,  # A socket's path must be short.
        private_redis(tmp_path / "queue", Path(scratch)) as url,
    ):
        assert Redis.from_url(url).ping()


def test_a_library_keeps_its_queue_when_moved_but_not_when_copied(library, tmp_path):
    name = stored_queue_name(library.path)
    moved = library.path.rename(tmp_path / "moved")
    assert stored_queue_name(moved) == name
    assert stored_queue_name(shutil.copytree(moved, tmp_path / "copied")) != name
