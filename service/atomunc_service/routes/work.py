"""What the routes that score molecules have in common."""

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from atomunc_service.guard import service_of
from atomunc_service.workers.messages import Part, Recipe, ServedModel


async def score(
    request: Request, reference: str, recipe: Recipe, smiles: list[str | None], ids: list[bytes]
) -> tuple[ServedModel, list[Part]]:
    service = service_of(request)
    request.state.log_fields["molecules"] = len(smiles)
    service.admission.admit_molecules(request.state.ticket, smiles)
    model = await service.models.get(reference)
    request.state.log_fields["model"] = str(model.identity)
    return model, await service.dispatcher.score(model, recipe, smiles, ids)


def with_commas(texts: list[bytes]) -> list[bytes]:
    return [piece for text in texts for piece in (b",", text)][1:]


class ChunkedJson(Response):
    """A large reply, written as the caller reads it and never joined into a second copy."""

    media_type = "application/json"
    # Smaller chunks are gathered, so that a small reply is one write.
    WRITE_BYTES = 2**16

    def __init__(self, chunks: list[bytes]) -> None:
        super().__init__(headers={"content-length": str(sum(map(len, chunks)))})
        self._chunks = chunks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        pending = b""
        for chunk in self._chunks:
            if len(pending) >= self.WRITE_BYTES:
                await send({"type": "http.response.body", "body": pending, "more_body": True})
                pending = b""
            pending += chunk
        await send({"type": "http.response.body", "body": pending})
