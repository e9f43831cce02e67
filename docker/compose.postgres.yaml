# A file of its own, not a profile: Compose would demand this password even with the profile off.
services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_DB: westphalia
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in docker/.env}
      POSTGRES_USER: westphalia
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, westphalia]
      interval: 10s
      start_period: 1m

  refresh:
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in docker/.env}
      WESTPHALIA_PUBLISH_TO: postgresql://westphalia@postgres:5432/westphalia
    depends_on:
      postgres: { condition: service_healthy }

volumes:
  postgres:
