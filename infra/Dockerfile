# From the repository's root: docker build -f infra/Dockerfile -t photolocate .
FROM python:3.12-slim

# KubeRay's probes call wget.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --create-home --uid 1000 photolocate \
    && install -d -o photolocate /data

USER 1000
ENV HOME=/home/photolocate RAY_USAGE_STATS_ENABLED=0 NUMBA_CACHE_DIR=/home/photolocate/kernels
WORKDIR /data
# Compile the kernels now. The bootstrap file keeps `ray start` from probing cloud metadata.
RUN python -c "import photolocate.library" && echo "{}" > "$HOME/ray_bootstrap_config.yaml"

VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["wget", "-q", "-O-", "http://127.0.0.1:8000/readyz"]
CMD ["photolocate", "serve", "/data/photos.library", "--host", "0.0.0.0"]
