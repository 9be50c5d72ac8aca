"""The queue on real servers, with handlers that misbehave on purpose."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from redis import Redis

from photolocate_service.errors import NotFoundError, UnavailableError
from photolocate_service.job import Job
from photolocate_service.queue.consumer import MAX_DELIVERIES, Consumer
from photolocate_service.queue.jobs import JobQueue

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


async def test_queues_that_share_a_server_keep_apart(queue_settings):
    mine, other = JobQueue(queue_settings), JobQueue(replace(queue_settings, name="other"))
    waiting, ids = await submit(other, b"a"), await submit(mine, b"b")
    async with consuming(queue_settings, echo):
        await outcomes(mine, ids)
    assert (await other.job(waiting[0])).state == "queued"
    assert len(await mine.results("0")) == 1
