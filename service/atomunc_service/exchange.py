"""What happens around every request: an id, a log line, metrics, and a reply for any failure."""

import asyncio
import logging
import re
import secrets
import time
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from atomunc_core.errors import AtomuncError
from atomunc_service.errors import Internal
from atomunc_service.failures import error_response
from atomunc_service.logs import log, request_id
from atomunc_service.service import Service

REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,128}")
# Machines ask for these every few seconds, so they are logged only at the debug level.
QUIET_ROUTES = ("/health/", "/v2/health/", "/metrics")
LINGER_SECONDS = 2.0


class ExchangeMiddleware:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()
        if scope["method"] == "HEAD":
            # As uptime monitors send it. uvicorn keeps its own scope, and drops the body.
            scope = {**scope, "method": "GET"}
        exchange = Exchange(scope, receive, send, self._service)
        request_id.set(exchange.id)
        try:
            await self._app(scope, exchange.receive, exchange.send)
        except AtomuncError as error:
            # The frames hold the body and often the error, a cycle that would be slow to free.
            await exchange.fail(error.with_traceback(None))
        except Exception as error:
            log(logging.ERROR, "request_failed", error)
            await exchange.fail(Internal())
        finally:
            self._record(scope, exchange, time.perf_counter() - started)

    def _record(self, scope: Scope, exchange: "Exchange", seconds: float) -> None:
        # The template, never the path: a path is the caller's text and could be a structure.
        route = getattr(scope.get("route"), "path", "other")
        metrics = self._service.metrics
        metrics.requests.labels(route, exchange.status).inc()
        metrics.request_duration.labels(route).observe(seconds)
        log(
            logging.DEBUG if route.startswith(QUIET_ROUTES) else logging.INFO,
            "request",
            method=scope["method"],
            route=route,
            status=exchange.status,
            seconds=round(seconds, 6),
            **exchange.log_fields,
        )


class Exchange:
    """One request's `receive` and `send`."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, service: Service) -> None:
        offered = Headers(scope=scope).get("x-request-id", "")
        self.id = offered if REQUEST_ID.fullmatch(offered) else secrets.token_hex(16)
        self.status = 0
        self.log_fields: dict[str, object] = {}
        scope["state"] = {**scope.get("state", {}), "log_fields": self.log_fields}
        self._scope = scope
        self._receive = receive
        self._send = send
        self._admission = service.admission
        self._body_unread = scope["method"] == "POST"

    async def receive(self) -> Message:
        message = await self._receive()
        self._body_unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            headers = [*message.get("headers", ()), (b"x-request-id", self.id.encode())]
            if self._admission.draining:
                headers.append((b"connection", b"close"))
            message = {**message, "headers": headers}
        elif self._body_unread and not message.get("more_body"):
            # A client that is still sending would get a reset in place of an early refusal.
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER_SECONDS):
                    while self._body_unread:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)

    async def fail(self, error: AtomuncError) -> None:
        self.log_fields["error"] = error.code
        response = error_response(self._scope, error)
        if self.status:
            # Part of a reply has gone. Returning closes the connection short of its length.
            self.status = response.status_code
        else:
            await response(self._scope, self.receive, self.send)
