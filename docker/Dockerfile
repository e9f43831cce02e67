FROM python:3.12-slim-bookworm

# LightGBM needs OpenMP. No Java is installed, as Neo4j runs in a container of its own.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /build/
COPY src /build/src
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu "/build[cluster,postgres]" \
    && rm -rf /build

RUN useradd --create-home --uid 10001 westphalia && install -d -o westphalia -g westphalia /data
USER 10001
ENV WESTPHALIA_HOME=/data PYTHONUNBUFFERED=1
WORKDIR /data
CMD ["westphalia", "--help"]
