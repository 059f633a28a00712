# From the repository's root: docker build --file deploy/Dockerfile --tag clarify .
FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
RUN python -m venv /opt/clarify
COPY requirements.txt ./
RUN /opt/clarify/bin/pip install --no-deps --requirement requirements.txt
COPY pyproject.toml README.md ./
COPY bot bot
COPY core core
COPY workers workers
RUN /opt/clarify/bin/pip install --no-deps . && /opt/clarify/bin/pip check

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home clarify && install --directory --owner clarify /data
COPY --from=build /opt/clarify /opt/clarify
# Inside the container it listens everywhere; what is published decides who can reach it.
ENV PATH=/opt/clarify/bin:$PATH CLARIFY_DATA_DIR=/data HOST=0.0.0.0 PORT=3000
USER 10001
WORKDIR /data
# The secret scanner compiles its rules on first use, and keeps them in this user's cache.
RUN python -c "from core.context.secrecy import redact; redact('warm')"
EXPOSE 3000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=5); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["clarify"]
CMD ["run"]
