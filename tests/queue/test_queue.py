"""The queue on real servers, with handlers that misbehave on purpose."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from redis import Redis, RedisError
from redis.asyncio import Redis as AsyncRedis

from loadtest.processes import free_port
from photolocate_service.errors import NotFoundError, UnavailableError
from photolocate_service.job import Job
from photolocate_service.queue.connection import BLOCK_MS, GROUP, key_prefix
from photolocate_service.queue.consumer import MAX_DELIVERIES, Consumer
from photolocate_service.queue.jobs import JobQueue
from photolocate_service.settings import QueueSettings
from tests.redis_server import redis_server

pytestmark = pytest.mark.anyio
LEASE_S = 0.4


async def echo(entries):
    return [
        Job(entry.id, "done", {"photo": entry.fields[b"photo"][:9].decode()}) for entry in entries
    ]


@asynccontextmanager
async def consuming(settings, handle):
    stored = []
    task = asyncio.create_task(Consumer(settings, handle, stored.append, 2, LEASE_S).run())
    try:
        yield task, stored
    finally:
        task.cancel()
        await asyncio.wait([task])


async def submit(queue, *photos):
    return [(await queue.submit({b"photo": photo}, None)).id for photo in photos]


async def outcomes(queue, ids):
    return [await queue.job(job_id, wait_s=60) for job_id in ids]


async def test_the_backlog_is_bounded_in_count_and_nothing_is_trimmed(queue_settings):
    queue = JobQueue(settings := replace(queue_settings, max_jobs=3))
    ids = await submit(queue, b"a", b"b", b"c")
    with pytest.raises(UnavailableError, match="full"):
        await submit(queue, b"d")
    async with consuming(settings, echo):
        assert [job.result["photo"] for job in await outcomes(queue, ids)] == ["a", "b", "c"]
    assert await submit(queue, b"d")


async def test_the_backlog_is_bounded_in_bytes_and_finished_photos_are_freed(queue_settings):
    queue = JobQueue(settings := replace(queue_settings, max_bytes=250_000))
    ids = await submit(queue, b"a" * 100_000, b"b" * 100_000)
    with pytest.raises(UnavailableError, match="full"):
        await submit(queue, b"c" * 100_000)
    async with consuming(settings, echo):
        await outcomes(queue, ids)
    state = await queue.state()
    assert (state.backlog, state.backlog_bytes) == (0, 0)


async def test_results_and_idempotency_keys_expire(queue_settings):
    queue = JobQueue(settings := replace(queue_settings, result_ttl_s=1))
    job = await queue.submit({b"photo": b"a"}, "key")
    async with consuming(settings, echo):
        assert (await queue.job(job.id, 60)).state == "done"
        async with asyncio.timeout(60):
            while await queue.results("0"):
                await asyncio.sleep(0.1)
    with pytest.raises(NotFoundError, match="expired"):
        await queue.job(job.id)
    left = Redis.from_url(settings.redis_url).keys(f"photolocate:{settings.name}:*")
    assert {key.rpartition(b":")[2] for key in left} == {b"jobs", b"results", b"totals"}


async def test_a_photo_that_keeps_failing_takes_no_other_with_it(queue_settings):
    async def handle(entries):
        if any(entry.fields[b"photo"] == b"bad" for entry in entries):
            raise ArithmeticError("it is cursed")
        return await echo(entries)

    queue = JobQueue(queue_settings)
    ids = await submit(queue, *[b"good"] * 5, b"bad", *[b"good"] * 5)
    async with consuming(queue_settings, handle) as (_, stored):
        jobs = await outcomes(queue, ids)
    assert [job.state for job in jobs] == ["done"] * 5 + ["failed"] + ["done"] * 5
    assert sorted(job.id for job in stored) == sorted(ids)
    [letter] = await queue.dead_letters(10)
    assert (letter.id, "it is cursed" in letter.error) == (ids[5], True)
    async with consuming(queue_settings, echo):
        assert (await queue.job((await queue.retry(letter.id)).id, 60)).result == {"photo": "bad"}
    assert await queue.dead_letters(10) == []


async def test_a_photo_that_kills_its_worker_takes_no_other_with_it(queue_settings):
    queue, deaths = JobQueue(queue_settings), 0
    ids = await submit(queue, *[b"good"] * 5, b"bad", *[b"good"] * 5)
    finished = asyncio.create_task(outcomes(queue, ids))

    async def handle(entries):
        if any(entry.fields[b"photo"] == b"bad" for entry in entries):
            worker.cancel()
            await asyncio.Event().wait()
        return await echo(entries)

    while not finished.done():
        async with consuming(queue_settings, handle) as (worker, _):
            await asyncio.wait([worker, finished], return_when=asyncio.FIRST_COMPLETED)
            deaths += worker.done()
    jobs = finished.result()
    assert [job.state for job in jobs] == ["done"] * 5 + ["failed"] + ["done"] * 5
    assert (deaths, "worker died" in jobs[5].error) == (MAX_DELIVERIES, True)


async def test_slow_work_is_not_taken_from_a_living_worker(queue_settings):
    seen = []

    async def slow(entries):
        seen.extend(entry.id for entry in entries)
        await asyncio.sleep(4 * LEASE_S)
        return await echo(entries)

    queue = JobQueue(queue_settings)
    ids = await submit(queue, b"a")
    async with consuming(queue_settings, slow), consuming(queue_settings, slow):
        await outcomes(queue, ids)
    assert seen == ids


async def test_tidying_idle_workers_away_drops_no_job(queue_settings, monkeypatch):
    """Redis 7.0 calls a worker idle while it waits for jobs, so one may reach it at any moment."""
    redis, stream = (
        Redis.from_url(queue_settings.redis_url),
        key_prefix(queue_settings.name) + "jobs",
    )
    queue, execute, ids = JobQueue(queue_settings), AsyncRedis.execute_command, []

    async def deliver_just_before_removal(self, *command, **options):
        if command[0] == "XGROUP DELCONSUMER" and command[-1] == b"idle" and not ids:
            ids.append(redis.xadd(stream, {"photo": "a"}).decode())
            redis.xreadgroup(GROUP, "idle", {stream: ">"})
        return await execute(self, *command, **options)

    monkeypatch.setattr(AsyncRedis, "execute_command", deliver_just_before_removal)
    redis.xgroup_create(stream, GROUP, "0", mkstream=True)
    redis.xgroup_createconsumer(stream, GROUP, "idle")
    consumer = Consumer(queue_settings, echo, lambda job: None, 0, abandoned_after_s=0.01)
    task = asyncio.create_task(consumer.run())
    try:
        async with asyncio.timeout(60):
            while b"idle" in [found["name"] for found in redis.xinfo_consumers(stream, GROUP)]:
                await asyncio.sleep(0.05)
        assert all([(await queue.job(job_id, 5)).state == "done" for job_id in ids])
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_many_waiters_neither_poll_nor_hold_a_connection_each(queue_settings):
    queue, redis = JobQueue(queue_settings), Redis.from_url(queue_settings.redis_url)
    ids = await submit(queue, *[b"a"] * 50)
    waiters = asyncio.gather(*(queue.job(job_id, wait_s=600) for job_id in ids * 2))
    async with asyncio.timeout(60):
        calls = None
        while calls != (calls := redis.info("commandstats")["cmdstat_evalsha"]["calls"]):
            await asyncio.sleep(0.5)
        assert redis.info("clients")["blocked_clients"] < 10
        async with consuming(queue_settings, echo):
            assert [(job.id, job.state) for job in await waiters] == [(n, "done") for n in ids * 2]


async def test_a_wait_ends_at_its_deadline_and_the_next_is_woken_as_well(queue_settings):
    queue = JobQueue(queue_settings)
    [job_id] = await submit(queue, b"a")
    assert (await queue.job(job_id, wait_s=0.05)).state == "queued"
    await asyncio.sleep(1.5 * BLOCK_MS / 1000)
    async with asyncio.timeout(60), consuming(queue_settings, echo):
        assert (await queue.job(job_id, wait_s=600)).state == "done"


async def test_a_waiter_hears_at_once_that_redis_is_away(tmp_path):
    with redis_server(tmp_path, "--port", port := free_port()):
        queue = JobQueue(QueueSettings(f"redis://127.0.0.1:{port}", "away"))
        [job_id] = await submit(queue, b"a")
        waiter = asyncio.create_task(queue.job(job_id, wait_s=600))
        await asyncio.sleep(0.2)
    with pytest.raises(RedisError):
        await asyncio.wait_for(waiter, 60)


async def test_queues_that_share_a_server_keep_apart(queue_settings):
    mine, other = JobQueue(queue_settings), JobQueue(replace(queue_settings, name="other"))
    waiting, ids = await submit(other, b"a"), await submit(mine, b"b")
    async with consuming(queue_settings, echo):
        await outcomes(mine, ids)
    assert (await other.job(waiting[0])).state == "queued"
    assert len(await mine.results("0")) == 1
