# PHOTOLOCATE_TOKEN=... REDIS_PASSWORD=... docker compose -f infra/compose.yaml up --build
name: photolocate
services:
  photolocate:
    build:
      context: ..
      dockerfile: infra/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 8gb # Ray's object store, which holds the index. Only what is used takes memory.
    ports:
      - 127.0.0.1:8000:8000
    environment:
      PHOTOLOCATE_TOKEN: ${PHOTOLOCATE_TOKEN:?set it to a long secret}
      PHOTOLOCATE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it to letters and digits}@redis:6379
    volumes:
      - library:/data
    depends_on:
      redis:
        condition: service_healthy
  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [redis-server, /etc/redis.conf, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 2s
      start_period: 2m
    volumes:
      - ./redis.conf:/etc/redis.conf:ro
      - queue:/data
volumes:
  library:
  queue:
