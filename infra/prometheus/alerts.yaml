# /metrics gives the whole service's figures from any address, so scrape one, as job "photolocate".
groups:
  - name: photolocate
    rules:
      - alert: PhotolocateDown
        expr: up{job="photolocate"} == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: The service does not answer.}
      - alert: PhotolocateStageHasNoReplica
        expr: photolocate_replicas == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.deployment }} has no running replica."}
      - alert: PhotolocateRedisDown
        expr: photolocate_redis_up == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: The queue takes no jobs.}
      - alert: PhotolocateRefusing
        expr: >
          sum(rate(photolocate_request_seconds_count{code=~"5.."}[5m]))
          / sum(rate(photolocate_request_seconds_count[5m])) > 0.02
        for: 5m
        labels: {severity: page}
        annotations: {summary: Over 2% of requests are shed or fail. Add cores.}
      - alert: PhotolocateSlow
        expr: >
          histogram_quantile(0.99, sum by (le)
          (rate(photolocate_request_seconds_bucket{route="/v1/locate", code="200"}[5m]))) > 1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: The p99 of locating is over a second.}
      - alert: PhotolocateQueueNearlyFull
        expr: photolocate_queue_backlog / photolocate_queue_max_jobs > 0.8
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Jobs arrive faster than they finish.}
      - alert: PhotolocateJobsFailing
        expr: delta(photolocate_queue_dead_letters[15m]) > 10
        labels: {severity: ticket}
        annotations: {summary: Jobs are failing. See `photolocate dead-letters`.}
