"""A real `atomunc serve` on a free loopback port, for tests and benchmarks."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

SERVE = [sys.executable, "-c", "from atomunc.cli.app import main; main()", "serve"]
# Generous, since a passing test never waits this long and the machine may be busy.
PATIENCE = 90


def wait_for(condition):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return value


def environment(store, **settings):
    """This process's environment, with these as its only ATOMUNC_ settings."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ATOMUNC_")}
    settings = {"store": store, "host": "127.0.0.1", "port": 0, "device": "cpu", **settings}
    return inherited | {f"ATOMUNC_{name.upper()}": str(value) for name, value in settings.items()}


class Server:
    def __init__(self, process, log_path):
        self.process = process
        self.log_path = log_path
        self.url = self._until(lambda: self.events("listening"))[0]["url"]
        self.port = httpx.URL(self.url).port
        self.client = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False)

    def wait_until_ready(self):
        self._until(lambda: self.client.get("/health/ready").is_success)

    def _until(self, condition):
        def check():
            assert self.process.poll() is None, self.log_path.read_text()
            return condition()

        return wait_for(check)

    def events(self, name):
        # The last line may be half written.
        lines = self.log_path.read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if f'"event":"{name}"' in line]

    def samples(self, name):
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        return [s for family in families for s in family.samples if s.name == f"atomunc_{name}"]

    def metric(self, name, **labels):
        """The sum over the series that have these labels."""
        return sum(s.value for s in self.samples(name) if labels.items() <= s.labels.items())

    def workers(self):
        return psutil.Process(self.process.pid).children()

    @contextmanager
    def frozen(self):
        """Hold the workers still, so that a test decides what is queued and not the clock."""
        workers = self.workers()
        for worker in workers:
            worker.suspend()
        try:
            yield workers
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.resume()


@contextmanager
def running(store, *, ready=True, prefix=(), **settings):
    """Settings are named without ATOMUNC_. `prefix` is a command to run the server under."""
    settings = {"threads": 1, **settings}
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [*prefix, *SERVE],
            env=environment(store, **settings),
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            server = Server(process, Path(log.name))
            with server.client:
                if ready:
                    server.wait_until_ready()
                yield server
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
