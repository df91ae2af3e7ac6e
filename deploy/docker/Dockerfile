# In an unpacked release: docker build --tag tessera --file deploy/docker/Dockerfile .
# This file has not been built with an engine; docs/deployment.md says what was checked.
FROM eclipse-temurin:17-jre

# Hadoop's client needs the user to have a name.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/tessera --no-create-home tessera \
    && install --directory --owner tessera --group tessera --mode 0700 /var/lib/tessera /srv/tessera

COPY libexec /opt/tessera/libexec
COPY bin /opt/tessera/bin
COPY deploy/docker/config /etc/tessera
RUN /opt/tessera/bin/tessera prepare

ENV PATH=/opt/tessera/bin:$PATH TESSERA_HOME=/var/lib/tessera
USER 10001:10001
VOLUME /var/lib/tessera
EXPOSE 7070 7432

# Bash alone, so that the image needs no HTTP client.
HEALTHCHECK --interval=5s --timeout=3s --start-period=2m \
    CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/7070 && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q '^HTTP/1.. 200' <&3"]

ENTRYPOINT ["tessera"]
CMD ["serve", "--config", "/etc/tessera/standalone.yaml"]
