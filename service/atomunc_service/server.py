"""Starting the server, and stopping it without losing a request."""

import asyncio
import gc
import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
import uvloop

from atomunc_core.errors import InvalidRequest
from atomunc_service.logs import configure_logging, log
from atomunc_service.service import Service
from atomunc_service.settings import Settings, unknown_variables

# Longer than a load balancer's usual 60 s, so that it never reuses a connection as we close it.
KEEP_ALIVE_SECONDS = 75
# After the drain, for the last replies to leave their sockets.
FLUSH_SECONDS = 2


class HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would stop listening at once, and probes would never see readiness turn off.
        yield


def serve(settings: Settings) -> None:
    """Run until SIGTERM or SIGINT, and then end the process."""
    service = Service(settings)
    with _listen(settings.host, settings.port) as listener:
        configure_logging(settings.log_level)
        if names := unknown_variables():
            log(logging.WARNING, "unknown_settings", names=names)
        uvloop.run(_run(service, listener))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InvalidRequest(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another with --host or --port."
        ) from None


async def _run(service: Service, listener: socket.socket) -> None:
    signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)

    await service.pool.start()
    try:
        http = _http_server(service)
        serving = asyncio.create_task(http.serve([listener]))
        keeping = asyncio.create_task(service.keep_models())
        stopping = asyncio.create_task(_drain_on_signal(service, signals))
        log(logging.INFO, "listening", url=_url(listener), keys_required=service.keys.required)

        done, _ = await asyncio.wait(
            (serving, keeping, stopping), return_when=asyncio.FIRST_COMPLETED
        )
        keeping.cancel()
        await service.admission.drain(0)
        http.should_exit = True
        await serving
        for task in done:
            task.result()
        log(logging.INFO, "stopped")
        _exit_within(FLUSH_SECONDS)
    finally:
        service.pool.stop()


def _http_server(service: Service) -> HttpServer:
    # Imported only now, so that the workers' imports run beside it.
    from atomunc_service.app import create_app

    config = uvicorn.Config(
        create_app(service),
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=FLUSH_SECONDS,
    )
    # A full collection over everything just imported would stall all requests.
    gc.freeze()
    return HttpServer(config)


async def _drain_on_signal(service: Service, signals: asyncio.Queue[signal.Signals]) -> None:
    received = await signals.get()
    log(logging.INFO, "draining", signal=received.name)
    drained = asyncio.create_task(service.admission.drain(service.settings.drain_seconds))
    impatient = asyncio.create_task(signals.get())
    await asyncio.wait((drained, impatient), return_when=asyncio.FIRST_COMPLETED)


def _exit_within(seconds: float) -> None:
    # A call to a store that hangs cannot be cancelled, and Python would wait for its thread.
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
