# A fleet on one Docker host. See docs/guides/run-for-a-team.md. Only the UI is published, on loopback: it has no login.
name: librarian

x-librarian: &librarian
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  environment:
    LIBRARIAN_POSTGRES_URL: postgresql://librarian:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/librarian
    LIBRARIAN_REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in deploy/.env}@redis/0
    LIBRARIAN_VECTORS__URL: http://qdrant:6333
    LIBRARIAN_VECTORS__API_KEY: ${QDRANT_API_KEY:?Set it in deploy/.env}
  volumes:
    - data:/data
    - ./dagster.yaml:/deploy/dagster.yaml:ro
    # To index checkouts, and not only URLs:
    # - /srv/repositories:/repositories:ro
  depends_on:
    setup: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
    qdrant: { condition: service_started }

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: librarian
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Uses TCP, because the temporary server that initializes the database listens only on a Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=librarian]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?Set it in deploy/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in deploy/.env}
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 20

  qdrant:
    image: qdrant/qdrant:v1.21.0
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?Set it in deploy/.env}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]

  # Puts the settings in place, and creates or migrates Dagster's tables before anything else opens them.
  setup:
    <<: *librarian
    restart: "no"
    command: [sh, -ec, 'mkdir -p "$$DAGSTER_HOME"; cp /deploy/dagster.yaml "$$DAGSTER_HOME"; dagster instance migrate']
    depends_on:
      postgres: { condition: service_healthy }

  webserver:
    <<: *librarian
    command: [dagster-webserver, --module-name=librarian_assets.definitions, --host=0.0.0.0, --port=3000]
    ports: ["127.0.0.1:3000:3000"]

  # Run exactly one daemon.
  daemon:
    <<: *librarian
    command: [dagster-daemon, run, --module-name=librarian_assets.definitions, --log-level=warning]

  worker:
    <<: *librarian
    command: [celery, --app=librarian_assets.fleet.worker, worker]
    stop_grace_period: 2m # A worker finishes its run before it stops. A run that is cut off is retried.
    deploy: { replicas: 2 }

volumes:
  data:
  postgres:
  redis:
  qdrant:
