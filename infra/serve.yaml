# For `serve run infra/serve.yaml` or `serve deploy`, on a Ray cluster whose nodes have photolocate
# installed and PHOTOLOCATE_REDIS_URL set. docs/operations.md explains the arguments.
http_options:
  host: 127.0.0.1 # Set PHOTOLOCATE_TOKEN on the nodes before opening this up.
  port: 8000
logging_config:
  encoding: JSON
  enable_access_log: false
applications:
  - name: photolocate
    route_prefix: /
    import_path: photolocate_service.deployments.entrypoint:build
    args:
      library: /data/photos.library
      queue: photos
      shards: 1
    runtime_env:
      env_vars:
        RAY_SERVE_USE_GRPC_BY_DEFAULT: "1"
        RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD: "0"
        RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP: "0"
        RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH: "1879048192"
        OPENBLAS_NUM_THREADS: "1"
