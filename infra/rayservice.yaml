# Needs the KubeRay operator, the image from infra/Dockerfile, a Redis set up as in redis.conf, and:
#   kubectl create secret generic photolocate \
#     --from-literal=PHOTOLOCATE_TOKEN=... --from-literal=PHOTOLOCATE_REDIS_URL=...
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: photolocate-library
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 100Gi
---
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: photolocate
spec:
  upgradeStrategy:
    type: None # A second cluster beside the first could not mount the library.
  serveConfigV2: |
    http_options: {host: 0.0.0.0, port: 8000}
    logging_config: {encoding: JSON, enable_access_log: false}
    applications:
      - name: photolocate
        route_prefix: /
        import_path: photolocate_service.deployments.entrypoint:build
        args:
          library: /data/photos.library
          library_node: {photolocate-library: "yes"}
          queue: photos
          cores: 64 # When fully scaled out.
          shards: 1
          reserve_cpus: true # Replicas that do not fit make Ray's autoscaler add pods.
  rayClusterConfig:
    rayVersion: 2.61.0
    enableInTreeAutoscaling: true
    autoscalerOptions:
      idleTimeoutSeconds: 120
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
        labels: photolocate-library=yes
      template:
        spec:
          securityContext: {fsGroup: 1000}
          containers:
            - name: ray-head
              image: photolocate:0.1.0
              envFrom: &secrets
                - secretRef: {name: photolocate}
              env: &tuning
                - {name: RAY_SERVE_USE_GRPC_BY_DEFAULT, value: "1"}
                - {name: RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD, value: "0"}
                - {name: RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP, value: "0"}
                - {name: RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH, value: "1879048192"}
                - {name: OPENBLAS_NUM_THREADS, value: "1"}
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
                - {name: serve, containerPort: 8000}
              resources:
                requests: {cpu: "4", memory: 8Gi}
                limits: {cpu: "4", memory: 8Gi}
              livenessProbe: &raylet
                httpGet: {path: /api/local_raylet_healthz, port: 52365}
                initialDelaySeconds: 30
                periodSeconds: 5
                timeoutSeconds: 5
                failureThreshold: 24
              volumeMounts:
                - {name: library, mountPath: /data}
          volumes:
            - name: library
              persistentVolumeClaim: {claimName: photolocate-library}
    workerGroupSpecs:
      - groupName: stages
        replicas: 2
        minReplicas: 2
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray-worker
                image: photolocate:0.1.0
                envFrom: *secrets
                env: *tuning
                ports:
                  - {name: serve, containerPort: 8000}
                resources:
                  requests: {cpu: "8", memory: 16Gi}
                  limits: {cpu: "8", memory: 16Gi}
                livenessProbe: *raylet
                readinessProbe:
                  httpGet: {path: /-/healthz, port: 8000} # Serve's proxy.
                  periodSeconds: 5
                  timeoutSeconds: 2
