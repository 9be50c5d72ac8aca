"""What a user's own Redis must do, for an accepted job never to be lost."""

from redis import Redis, RedisError

from photolocate_service.errors import StartError

OLDEST_VERSION = 7


def check_redis(url: str, accept_lossy: bool) -> None:
    """No message quotes the URL, which may hold a password."""
    try:
        with Redis.from_url(url, protocol=2, socket_connect_timeout=5) as redis:
            facts = redis.info()
    except (ValueError, TypeError):
        raise StartError(
            "the Redis URL is not like redis://:PASSWORD@HOST:PORT/DB, rediss://... or "
            "unix:///PATH; write any / ? # or @ in a password as %2F %3F %23 or %40"
        ) from None
    except RedisError as error:
        # A password with an unescaped character is read as part of the address.
        cause = type(error).__name__ if url.count("@") > 1 or _cut_short(url) else error
        raise StartError(f"cannot use that Redis: {cause}") from None
    if int(str(facts["redis_version"]).partition(".")[0]) < OLDEST_VERSION:
        raise StartError(f"Redis {facts['redis_version']} is older than {OLDEST_VERSION}.0")
    if facts.get("cluster_enabled"):
        raise StartError("Redis Cluster is not supported; use a single primary")
    if facts.get("role") != "master":
        raise StartError("that Redis is a read-only replica; give its primary's URL")
    risks = []
    if not facts.get("aof_enabled"):
        risks.append("has no append-only file (set `appendonly yes`)")
    if facts.get("maxmemory") and facts.get("maxmemory_policy") != "noeviction":
        risks.append("evicts keys (set `maxmemory-policy noeviction`)")
    if risks and not accept_lossy:
        raise StartError(
            f"that Redis could lose accepted jobs: it {' and '.join(risks)}. "
            "To use it anyway, pass --accept-lossy-redis"
        )


def _cut_short(url: str) -> bool:
    credentials = url.partition("://")[2].rpartition("@")[0]
    return any(mark in credentials for mark in "/?#")
