# From the repository's root: docker build --file deploy/Dockerfile --tag swapgate:0.2.0 .
FROM python:3.11-slim-trixie AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/swapgate \
 && /opt/swapgate/bin/pip install --no-cache-dir --constraint constraints.txt '.[dask]'

FROM python:3.11-slim-trixie
COPY --from=build /opt/swapgate /opt/swapgate
RUN useradd --uid 10001 --user-group --home-dir /var/lib/swapgate swapgate \
 && install -d -o swapgate -g swapgate -m 0700 /var/lib/swapgate
# The data folder is below the mount point, since a volume's root may belong to someone else.
ENV PATH=/opt/swapgate/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    SWAPGATE_DATA_DIR=/var/lib/swapgate/data
USER 10001:10001
WORKDIR /var/lib/swapgate
VOLUME /var/lib/swapgate
EXPOSE 4317 4318
ENTRYPOINT ["swapgate"]
CMD ["collect", "--grpc", "0.0.0.0:4317", "--http", "0.0.0.0:4318"]
