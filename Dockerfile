# The server, with a knowledge base mounted at /kb. Docker has not built this file yet: see docs/server.md.
#   docker build -t wikinym .
#   docker run --rm -p 127.0.0.1:8000:8000 -v "$PWD/kb:/kb:ro" wikinym

FROM python:3.12 AS build
WORKDIR /source
COPY pyproject.toml setup.py MANIFEST.in README.md LICENSE ./
COPY src src
RUN python -m venv /opt/wikinym && /opt/wikinym/bin/pip install --no-cache-dir ".[serve]"

FROM python:3.12-slim
COPY --from=build /opt/wikinym /opt/wikinym
ENV PATH=/opt/wikinym/bin:$PATH
USER 65534:65534
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["wikinym", "serve", "--host", "0.0.0.0"]
CMD ["/kb", "--allow-host", "localhost"]
