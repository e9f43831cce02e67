name: westphalia

x-westphalia: &westphalia
  # Each service builds under a name of its own, from the same cached layers. Two builds of one tag can collide.
  platform: linux/amd64 # Not all of the libraries have wheels for Linux on ARM.
  pull_policy: build
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set it in docker/.env, to 8 characters or more}
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_server_memory_pagecache_size: 256m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:7474"]
      interval: 10s
      start_period: 2m

  prefect:
    <<: *westphalia
    command: [prefect, server, start, --host, 0.0.0.0, --port, "4200", --analytics-off]
    environment:
      DO_NOT_TRACK: "1"
      PREFECT_HOME: /data
      PREFECT_SERVER_API_AUTH_STRING: westphalia:${PREFECT_PASSWORD:?Set it in docker/.env}
      PREFECT_UI_API_URL: http://127.0.0.1:4200/api
      PREFECT_UI_STATIC_DIRECTORY: /data/ui
    ports:
      - 127.0.0.1:4200:4200
    volumes:
      - prefect:/data
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 10s
      start_period: 2m

  refresh:
    <<: *westphalia
    command: [westphalia, schedule, --now, --cron, "${WESTPHALIA_CRON:-0 3 * * 1}"]
    environment:
      PREFECT_API_AUTH_STRING: westphalia:${PREFECT_PASSWORD:?Set it in docker/.env}
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_RUNNER_SERVER_ENABLE: "true"
      PREFECT_RUNNER_SERVER_HOST: 127.0.0.1
      PREFECT_RUNNER_SERVER_PORT: "8080"
      WESTPHALIA_NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set it in docker/.env, to 8 characters or more}
      WESTPHALIA_NEO4J_URI: bolt://neo4j:7687
    volumes:
      - home:/data
    depends_on:
      neo4j: { condition: service_healthy }
      prefect: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]
      interval: 30s
      start_period: 2m

volumes:
  home:
  neo4j:
  prefect:
