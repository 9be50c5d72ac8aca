"""Starting the service: what it refuses, what it keeps private, and the demo."""

import os
import socket
import sys

import pytest

from loadtest.processes import ProcessTree, kill, wait_for
from photolocate_service.host.scratch import scratch_path
from tests.support import LUND, photolocate


def refusal(*arguments):
    done = photolocate("serve", *arguments)
    assert done.returncode == 2
    return done.stderr


def test_a_host_beyond_loopback_needs_a_token(tmp_path):
    assert "PHOTOLOCATE_TOKEN" in refusal(tmp_path / "new", "--host", "0.0.0.0")
    assert not (tmp_path / "new").exists()


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal(tmp_path / "new", "--port", taken.getsockname()[1])


def test_a_library_is_served_once(service):
    assert "already running" in refusal(service.library, "--port", 0)


def test_the_private_redis_and_ray_are_the_users_alone(service):
    assert scratch_path(service.library).parent.stat().st_mode & 0o077 == 0
    [redis] = service.processes("^[^ ]*(redis|valkey)-server")
    assert redis.net_connections("inet") == []
    assert list((service.library / "queue").rglob("*.aof"))


def test_the_demo_gets_every_photo_right_with_nothing_installed(tmp_path):
    done = photolocate("demo", cwd=tmp_path, env=os.environ | {"PATH": str(tmp_path)})
    assert "12 of 12 right over HTTP; 12 the same through the queue" in done.stdout
    assert str(LUND.parent) in done.stderr
    assert done.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads what a process has loaded")
def test_a_new_replica_takes_the_spare_process_whose_imports_are_done(tmp_path):
    program = (
        "from photolocate_service.host import spare; spare.LULL_PERCENT = 101; "  # However busy.
        "from photolocate_service.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "serve", str(tmp_path / "a.library"), "--port", "0"]
    with ProcessTree(command, tmp_path / "log", os.environ) as service:
        service.await_output("Ready at")
        [spare] = wait_for(lambda: service.processes("^ray::IDLE"))
        wait_for(lambda: any("llvmlite" in mapped.path for mapped in spare.memory_maps()))
        kill(service.processes("Replica:.*:voting"))
        assert wait_for(lambda: service.processes("Replica:.*:voting")) == [spare]
        assert wait_for(lambda: service.processes("^ray::IDLE")) != [spare]
