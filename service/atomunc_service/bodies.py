"""From the bytes that a caller sends to a validated request."""

import json
from typing import NoReturn

from fastapi import Request
from pydantic import BaseModel, ValidationError

from atomunc_core.errors import InvalidRequest
from atomunc_service.admission import MAX_BODY_BYTES, Admission, Ticket
from atomunc_service.errors import CallerGone, RequestTooLarge
from atomunc_service.failures import is_v2

# In the V2 protocol, binary tensors follow this many bytes of JSON.
JSON_LENGTH_HEADER = "Inference-Header-Content-Length"
PROBLEMS_SHOWN = 5


async def read_body(request: Request, admission: Admission, ticket: Ticket) -> bytes:
    """Stops at the limit, whether or not the length was declared."""
    declared = int(request.headers.get("content-length", 0))
    chunks: list[bytes] = []
    while max(declared, ticket.body_bytes) <= MAX_BODY_BYTES:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise CallerGone
        chunks.append(message.get("body", b""))
        admission.admit_bytes(ticket, len(chunks[-1]))
        if not message.get("more_body") and ticket.body_bytes <= MAX_BODY_BYTES:
            return b"".join(chunks)
    raise RequestTooLarge(
        f"The request is over {MAX_BODY_BYTES // 2**20} MiB. Split it into smaller ones."
    )


def parse_body(request: Request, content: bytes, schema: type[BaseModel]) -> BaseModel:
    """Takes the body for JSON whatever its declared type: curl and tritonclient declare none."""
    if request.headers.get("content-encoding", "identity") != "identity":
        raise InvalidRequest("A compressed request is not accepted. Send it uncompressed.")
    if is_v2(request.scope):
        end = _json_length(request, content)
        content, request.state.binary = content[:end], content[end:]
    try:
        document = json.loads(content, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise InvalidRequest(f"The request is not valid JSON: {error}.") from None
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        raise InvalidRequest(_describe(error)) from None


def _json_length(request: Request, content: bytes) -> int:
    length = request.headers.get(JSON_LENGTH_HEADER, str(len(content)))
    if not (length.isdecimal() and len(length) < 10 and int(length) <= len(content)):
        raise InvalidRequest(f"{JSON_LENGTH_HEADER} must be the JSON part's length in bytes.")
    return int(length)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"write null in place of {name}")


def _describe(error: ValidationError) -> str:
    """Sentences, each starting with the field that it is about."""
    sentences = []
    for problem in error.errors()[:PROBLEMS_SHOWN]:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
        field = "".join(steps).lstrip(".") or "The request"
        sentences.append(f"{field}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}.")
    return " ".join(sentences)
