"""Running outside programs for the length of a test."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from tests.service.server import wait_for

REPOSITORY = Path(__file__).parents[2]


def run(*command, **options):
    """The command's output. A failure shows all that it printed."""
    options = {"cwd": REPOSITORY, **options}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def background(command, log_path, **options):
    """The process and its children end with the block. They keep nothing worth a clean exit."""
    with log_path.open("w") as log:
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until_answering(process, log_path, request):
    """Repeat an HTTP request until the starting server answers it with success."""

    def answered():
        assert process.poll() is None, log_path.read_text()
        with suppress(httpx.TransportError):
            return request().is_success

    wait_for(answered)
