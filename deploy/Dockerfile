# From the repository's root: docker build -f deploy/Dockerfile -t citewalk:0.1.0 .

FROM rust:1.95-slim-bookworm AS rust

FROM python:3.11-slim-bookworm AS base

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV PATH=/usr/local/cargo/bin:$PATH CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup
WORKDIR /source
COPY . .
RUN pip install --constraint requirements.txt maturin \
    && maturin build --release --compatibility linux --out dist
# With --build-arg EMBEDDINGS=1 the image holds that extra and its model, so no pod downloads it.
ARG EMBEDDINGS=
RUN python -m venv /opt/citewalk \
    && /opt/citewalk/bin/pip install --constraint requirements.txt \
        "$(echo dist/*.whl)[traces${EMBEDDINGS:+,embeddings}]"
RUN test -z "$EMBEDDINGS" || CITEWALK_EMBEDDING_MODEL=/opt/citewalk/embedding-model \
    /opt/citewalk/bin/citewalk embed --model-only

FROM base
# LightGBM needs libgomp. A new Docker volume takes the owner of the folder that it covers.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp citewalk \
    && install -d -o citewalk -g citewalk /corpus
COPY --from=build /opt/citewalk /opt/citewalk
COPY services/citewalk/ingest/sample/papers.jsonl.gz /opt/citewalk/sample.jsonl.gz
# Caches follow HOME, so /tmp is the only folder that a service writes to.
ENV PATH=/opt/citewalk/bin:$PATH HOME=/tmp TMPDIR=/tmp PYTHONUNBUFFERED=1
ARG EMBEDDINGS=
ENV CITEWALK_EMBEDDING_MODEL=${EMBEDDINGS:+/opt/citewalk/embedding-model}
USER 10001:10001
# Process 1 ignores SIGTERM unless it has a handler, which an import or a starting worker has not.
ENTRYPOINT ["tini", "--", "citewalk"]
CMD ["--help"]
