# A collector and the scheduled jobs on one machine. See docs/deploy.md.
name: swapgate

x-swapgate: &swapgate
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 1m
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes:
    - state:/var/lib/swapgate
    - ./swapgate.toml:/etc/swapgate/swapgate.toml:ro

services:
  collector:
    <<: *swapgate
    environment:
      SWAPGATE_CONFIG: /etc/swapgate/swapgate.toml
      SWAPGATE_COLLECTOR_TOKEN: ${SWAPGATE_COLLECTOR_TOKEN:?set it in deploy/.env}
      SWAPGATE_COLLECTOR_READ_TOKEN: ${SWAPGATE_COLLECTOR_READ_TOKEN:?set it in deploy/.env}
    ports:
      - "127.0.0.1:4317:4317"
      - "127.0.0.1:4318:4318"
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:4318/readyz")
      interval: 10s
      start_period: 30s

  schedule:
    <<: *swapgate
    command: [schedule]
    environment:
      SWAPGATE_CONFIG: /etc/swapgate/swapgate.toml
    env_file:
      - path: models.env
        required: false
    depends_on:
      collector:
        condition: service_healthy

volumes:
  state:
