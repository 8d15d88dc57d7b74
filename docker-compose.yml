# Put tgmirror.yaml and .env beside this file, with REDIS_PASSWORD (from `openssl rand -hex 24`) in .env. Then:
#   docker compose up -d --scale worker=3
name: tgmirror

x-tgmirror: &tgmirror
  build: { context: ., dockerfile: infra/Dockerfile }
  env_file: .env
  environment:
    TGMIRROR_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
  volumes:
    # SQLite needs one host: keep this volume on a local disk.
    - data:/data
    - type: bind
      source: ./tgmirror.yaml
      target: /etc/tgmirror/tgmirror.yaml
      read_only: true
      bind: { create_host_path: false }
  networks: [default, queue]
  depends_on:
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, tgmirror, health]
    interval: 30s
    timeout: 10s
    start_period: 15s
  init: true
  restart: unless-stopped
  # Allows in-flight requests to finish.
  stop_grace_period: 1m
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  redis:
    image: redis:7-alpine
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --hz
      - "100"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: ["redis:/data"]
    networks: [queue]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
    restart: unless-stopped

  daemon:
    <<: *tgmirror
    command: [daemon]
    ports: ["127.0.0.1:8787:8787"]

  worker:
    <<: *tgmirror
    command: [worker]

networks:
  # A producer in another Compose project joins this one as an external network, and finds Redis at redis:6379.
  queue:
    name: tgmirror-queue
    internal: true

volumes:
  data:
  redis:
