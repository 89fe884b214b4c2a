# First: interlock configure deploy/compose/private
# Then:  docker compose --file deploy/compose/compose.yaml up --build
name: interlock

x-service: &service
  build: { context: ../.., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 15s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on: [nats, postgres]
  environment:
    NATS_URL: nats://nats:4222
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
    OTEL_METRICS_EXPORTER: none # Jaeger takes only traces.

services:
  decision:
    <<: *service
    command: [serve, decision]
    env_file: private/decision.env

  firewall:
    <<: *service
    command: [serve, firewall]
    env_file: private/firewall.env

  risk:
    <<: *service
    command: [serve, risk]
    env_file: private/risk.env

  approvals:
    <<: *service
    command: [serve, approvals]
    env_file: private/approvals.env

  journal:
    <<: *service
    command: [serve, journal]
    env_file: private/journal.env
    volumes: ["journal:/var/lib/interlock"]

  registry:
    <<: *service
    command: [serve, registry]
    env_file: private/registry.env

  policy:
    <<: *service
    command: [serve, policy]
    env_file: private/policy.env

  gateway:
    <<: *service
    command: [serve, gateway]
    env_file: private/gateway.env
    ports: ["127.0.0.1:7420:7420"]

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    command: [--config, /etc/interlock/nats.conf]
    volumes: ["./private/nats.conf:/etc/interlock/nats.conf:ro", "nats:/data"]
    ports: ["127.0.0.1:4222:4222"]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    # Statements and the details of errors can quote callers' values, so they stay out of the log.
    command: [-c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, jit=off]
    env_file: private/postgres.env
    volumes: ["postgres:/var/lib/postgresql/data"]

  # The trace viewer has no login, so it is published on loopback only.
  jaeger:
    image: jaegertracing/all-in-one:1.62.0
    restart: unless-stopped
    environment: { MEMORY_MAX_TRACES: "20000" }
    ports: ["127.0.0.1:16686:16686"]

volumes:
  journal:
  nats:
  postgres:
