# Toolgate with each role in a container of its own. docs/deploying.md shows how to make the four secrets.
# A variable with no value here is taken from .env, if it is there.
name: toolgate

x-settings: &settings
  DATABASE_URL: postgres://toolgate:${POSTGRES_PASSWORD:?see docs/deploying.md}@postgres:5432/toolgate
  AMQP_URL: amqp://toolgate:${RABBITMQ_PASSWORD:?see docs/deploying.md}@rabbitmq:5672
  TOOLGATE_SECRET_KEY: ${TOOLGATE_SECRET_KEY:?see docs/deploying.md}
  TOOLGATE_PUBLIC_URL: ${TOOLGATE_PUBLIC_URL:-http://127.0.0.1:8777}
  TOOLGATE_OTHER_SECRET_KEYS:
  TOOLGATE_AUDIT_DAYS:
  TOOLGATE_LOG_LEVEL:
  OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318

x-role: &role
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  # The longest timeoutMs, 30 s by default, and 30 s more.
  stop_grace_period: 60s
  extra_hosts: [host.docker.internal:host-gateway]
  depends_on:
    postgres: { condition: service_healthy }
    rabbitmq: { condition: service_healthy }
  healthcheck:
    # Each role sets exactly one of these ports.
    test:
      - CMD-SHELL
      - >-
        node -e 'fetch(process.argv[1]).then(({ ok }) => process.exit(ok ? 0 : 1))'
        "http://127.0.0.1:$${TOOLGATE_PORT}$${TOOLGATE_ADMIN_PORT}$${TOOLGATE_WORKER_PORT}$${TOOLGATE_CHAT_PORT}/readyz"
    interval: 10s
    timeout: 5s
    start_period: 30s

services:
  edge:
    <<: *role
    command: [edge]
    environment:
      <<: *settings
      TOOLGATE_PORT: 8777
      TOOLGATE_EDGE_URL: http://edge:8777
      TOOLGATE_ALLOWED_HOSTS:
    ports: [127.0.0.1:8777:8777]

  # It has no published port and no fixed name, so `--scale worker=N` works.
  worker:
    <<: *role
    command: [worker]
    environment:
      <<: *settings
      TOOLGATE_WORKER_PORT: 8780

  # It needs a module of yours, so it runs only with `--profile tools`.
  tools:
    <<: *role
    profiles: [tools]
    command: [worker, --tools, /tools]
    environment:
      <<: *settings
      TOOLGATE_WORKER_PORT: 8780
    volumes:
      - type: bind
        source: ${TOOLS_FOLDER:-./tools}
        target: /tools
        read_only: true
        bind: { create_host_path: false }

  admin:
    <<: *role
    command: [admin]
    environment:
      <<: *settings
      TOOLGATE_ADMIN_PORT: 8778
      TOOLGATE_URL:
      TOOLGATE_EDGE_URL: http://edge:8777
      TOOLGATE_WEBHOOK_URL:
      TOOLGATE_WEBHOOK_SECRET:
      # The console offers chat only when there is a model.
      TOOLGATE_CHAT_URL: ${TOOLGATE_LLM_BASE_URL:+http://chat:8779}
      TOOLGATE_JAEGER_URL: ${TOOLGATE_JAEGER_URL:-http://127.0.0.1:16686}
      TOOLGATE_ADMIN_TOKEN: ${TOOLGATE_ADMIN_TOKEN:?see docs/deploying.md}
    ports: [127.0.0.1:8778:8778]

  # It needs a model server, so it runs only with `--profile chat`.
  chat:
    <<: *role
    profiles: [chat]
    command: [chat]
    environment:
      <<: *settings
      TOOLGATE_CHAT_PORT: 8779
      TOOLGATE_EDGE_URL: http://edge:8777
      TOOLGATE_ALLOWED_HOSTS: chat
      TOOLGATE_LLM_BASE_URL:
      TOOLGATE_LLM_MODEL:
      TOOLGATE_LLM_API_KEY:
      TOOLGATE_LLM_OPTIONS:
      TOOLGATE_CHAT_INSTRUCTIONS:
      TOOLGATE_CHAT_MESSAGES_PER_MINUTE:
    ports: [127.0.0.1:8779:8779]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: toolgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deploying.md}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on the Unix socket and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=toolgate]
      interval: 5s
      timeout: 5s
      start_period: 30s

  rabbitmq:
    image: rabbitmq:4.2-alpine
    restart: unless-stopped
    # RabbitMQ files its data under the host name.
    hostname: rabbitmq
    # A health check that ran as root could create Erlang's cookie first, unreadable to the server.
    user: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: toolgate
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?see docs/deploying.md}
    volumes: [rabbitmq:/var/lib/rabbitmq]
    healthcheck:
      test: [CMD, rabbitmq-diagnostics, --quiet, check_port_listener, '5672']
      interval: 10s
      timeout: 10s
      start_period: 60s

  jaeger:
    image: jaegertracing/jaeger:2.19.0
    restart: unless-stopped
    ports: [127.0.0.1:16686:16686]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:16686/']
      interval: 10s
      timeout: 5s
      start_period: 30s

volumes:
  postgres:
  rabbitmq:
