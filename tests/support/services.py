"""A real S3-compatible server and a real Dask cluster, on loopback only."""

import contextlib
import itertools
import json
import os
import random
import shutil
import socket
import subprocess
import sys

import pytest
from pyarrow import fs

from tests.support.project import eventually

ACCESS_KEY, SECRET_KEY = "test-access", "test-secret"


def require(program):
    """The program's path. Without it the test is skipped, except in CI, which installs it."""
    if not (path := shutil.which(program)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")
    return path


def free_ports(count):
    """Below the range that outgoing connections draw from, so none is taken during a restart."""
    candidates = random.SystemRandom().sample(range(20_000, 32_000), 1000)
    return list(itertools.islice(filter(_is_free, candidates), count))


def _is_free(port):
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


@contextlib.contextmanager
def running(command, log):
    with log.open("ab") as output:
        process = subprocess.Popen(map(str, command), stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class Bucket:
    """SeaweedFS, which can be killed and started again over the same folder and ports."""

    def __init__(self, folder):
        folder.mkdir()
        identity = {
            "name": "test",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        roles = ("master", "volume", "filer", "s3")
        names = [f"{role}.port{kind}" for role in roles for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        self._log = folder / "log"
        self._command = [
            *(require("weed"), "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
            *("-s3", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32"),
            *("-master.raftHashicorp", "-master.electionTimeout=1s"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]

    @contextlib.contextmanager
    def up(self):
        """Ends with SIGKILL."""
        with running(self._command, self._log) as server:
            eventually(lambda: server.poll() is not None or self._takes_writes(), seconds=120)
            assert server.poll() is None, self._log.read_text()[-4000:]
            yield

    def _takes_writes(self):
        s3 = fs.S3FileSystem(
            access_key=ACCESS_KEY,
            secret_key=SECRET_KEY,
            endpoint_override=self.endpoint,
            region="us-east-1",
            allow_bucket_creation=True,
        )
        with contextlib.suppress(OSError):
            s3.create_dir("traffic")
            with s3.open_output_stream("traffic/probe") as stream:
                stream.write(b"probe")
            return True
        return False


@contextlib.contextmanager
def dask_cluster(folder):
    """Yield the scheduler's address and two worker processes."""
    dask, log = [sys.executable, "-m", "dask"], folder / "dask.log"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    (port,) = free_ports(1)
    address = f"tcp://127.0.0.1:{port}"
    worker = [*dask, "worker", address, *local, "--no-nanny", "--nthreads", 1]
    with (
        running([*dask, "scheduler", *local, "--port", port], log),
        running([*worker, "--name", "first"], log) as first,
        running([*worker, "--name", "second"], log) as second,
    ):
        yield address, [first, second]
