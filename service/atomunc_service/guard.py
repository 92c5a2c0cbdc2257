"""The checks in front of a route, written once: the key, the body's size, and the deadline."""

import asyncio
from collections.abc import Callable
from inspect import signature
from typing import Any

from fastapi import Request
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from atomunc_service.admission import Ticket
from atomunc_service.bodies import parse_body, read_body
from atomunc_service.errors import CallerGone
from atomunc_service.service import Service


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


class GuardedRoute(APIRoute):
    """A route that reveals a model or a prediction.

    Dependencies cannot do this job: FastAPI reads the whole body before it runs them. So an
    endpoint with a `body` is called from here, with that, `request` and its path's parameters,
    and must return a Response.
    """

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        body = signature(endpoint).parameters.get("body")
        self._schema = None if body is None else body.annotation

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        service = service_of(request)
        service.keys.check(request.headers.get("authorization"))
        async with service.admission.open() as ticket:
            if self._schema is None or request.method != "POST":
                return await super().handle(scope, receive, send)
            request.state.ticket = ticket
            content = await read_body(request, service.admission, ticket)
            body = parse_body(request, content, self._schema)
            watcher = asyncio.create_task(_notice_departure(receive, ticket))
            try:
                response = await self.endpoint(body=body, request=request, **request.path_params)
                await response(scope, receive, send)
            finally:
                watcher.cancel()


async def _notice_departure(receive: Receive, ticket: Ticket) -> None:
    # The body has been read, so the only message left is the disconnect.
    await receive()
    ticket.interrupt(CallerGone())
