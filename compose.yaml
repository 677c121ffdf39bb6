# Put GUARDIAN_SECRET_KEY and POSTGRES_PASSWORD in a file named .env first: see docs/deploying.md.
name: guardian

x-guardian: &guardian
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://guardian@postgres/guardian
    PGPASSWORD: ${POSTGRES_PASSWORD:?see docs/deploying.md}
    REDIS_URL: redis://redis:6379/0
    GUARDIAN_SECRET_KEY: ${GUARDIAN_SECRET_KEY:?see docs/deploying.md}
    GUARDIAN_URL: ${GUARDIAN_URL:-http://localhost:8000}
    # A reverse proxy on the host arrives from one of Docker's own networks.
    GUARDIAN_TRUSTED_PROXIES: ${GUARDIAN_URL:+172.16.0.0/12,192.168.0.0/16}
    GUARDIAN_OWNER_EMAIL: ${GUARDIAN_OWNER_EMAIL:-}
    GUARDIAN_OWNER_PASSWORD: ${GUARDIAN_OWNER_PASSWORD:-}
    EMAIL_URL: ${EMAIL_URL:-}
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *guardian
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      interval: 30s
      start_period: 30s

  worker:
    <<: *guardian
    command: [worker]

  beat:
    <<: *guardian
    command: [beat]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: guardian
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deploying.md}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first-start server does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, guardian]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only nudges, so there is nothing to keep.
    command: [redis-server, --save, ""]

volumes:
  postgres:
