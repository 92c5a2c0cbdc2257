"""The checks in front of a route, written once: the key, the body's size, and the deadline."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Receive, Scope, Send

from atomunc_core.errors import InvalidRequest
from atomunc_service.admission import MAX_BODY_BYTES, Admission, Ticket
from atomunc_service.errors import CallerGone, RequestTooLarge
from atomunc_service.failures import is_v2
from atomunc_service.service import Service

# In the V2 protocol, binary tensors follow this many bytes of JSON.
JSON_LENGTH_HEADER = "Inference-Header-Content-Length"


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


class GuardedRoute(APIRoute):
    """A route that reveals a model or a prediction.

    Dependencies cannot do this job: FastAPI reads the whole body before it runs them.
    """

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        service = service_of(request)
        service.keys.check(request.headers.get("authorization"))
        async with service.admission.open() as ticket:
            request.state.ticket = ticket
            request.state.body = await _read(request.headers, receive, service.admission, ticket)
            watcher = asyncio.create_task(_notice_departure(receive, ticket))
            try:
                await super().handle(scope, receive, send)
            finally:
                watcher.cancel()

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        if self.body_field is None:
            return handler
        return lambda request: handler(JsonRequest(request.scope))


class JsonRequest(Request):
    """Takes the body for JSON whatever its declared type: curl and tritonclient declare none."""

    def __init__(self, scope: Scope) -> None:
        MutableHeaders(scope=scope)["content-type"] = "application/json"
        super().__init__(scope)
        if self.headers.get("content-encoding", "identity") != "identity":
            raise InvalidRequest("A compressed request is not accepted. Send it uncompressed.")
        body: bytes = self.state.body
        length = self.headers.get(JSON_LENGTH_HEADER) if is_v2(scope) else None
        if length is None:
            end = len(body)
        elif not (length.isdecimal() and len(length) < 10 and (end := int(length)) <= len(body)):
            raise InvalidRequest(f"{JSON_LENGTH_HEADER} must be the JSON part's length in bytes.")
        self._body, self.state.binary = body[:end], body[end:]
        try:
            self._json = json.loads(self._body, parse_constant=_refuse_constant)
        except (ValueError, RecursionError) as error:
            raise InvalidRequest(f"The request is not valid JSON: {error}.") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"write null in place of {name}")


async def _read(headers: Headers, receive: Receive, admission: Admission, ticket: Ticket) -> bytes:
    declared = int(headers.get("content-length", 0))
    chunks: list[bytes] = []
    while max(declared, ticket.body_bytes) <= MAX_BODY_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise CallerGone
        chunks.append(message.get("body", b""))
        admission.admit_bytes(ticket, len(chunks[-1]))
        if not message.get("more_body") and ticket.body_bytes <= MAX_BODY_BYTES:
            return b"".join(chunks)
    raise RequestTooLarge(
        f"The request is over {MAX_BODY_BYTES // 2**20} MiB. Split it into smaller ones."
    )


async def _notice_departure(receive: Receive, ticket: Ticket) -> None:
    # The body has been read, so the only message left is the disconnect.
    await receive()
    ticket.interrupt(CallerGone())
