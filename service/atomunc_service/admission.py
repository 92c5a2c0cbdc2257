"""Which requests are let in, and for how long."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from atomunc_core.errors import AtomuncError
from atomunc_service.errors import DeadlineExceeded, Overloaded, RequestTooLarge, Unavailable
from atomunc_service.metrics import Metrics
from atomunc_service.settings import Settings

MAX_MOLECULES = 10_000
MAX_CHARACTERS = 1_000_000
MAX_BODY_BYTES = 8 * 2**20
# Over all open requests, so that many slow uploads cannot fill the memory either.
MAX_HELD_BYTES = 8 * MAX_BODY_BYTES


def check_count(molecules: int) -> None:
    if molecules > MAX_MOLECULES:
        raise RequestTooLarge(
            f"The request has {molecules:,} molecules, and the limit is {MAX_MOLECULES:,}. "
            "Send them in several requests."
        )


@dataclass(slots=True, eq=False)
class Ticket:
    """What one open request holds, until its reply has been written."""

    timeout: asyncio.Timeout
    body_bytes: int = 0
    work: int = 0
    interruption: AtomuncError | None = None

    def interrupt(self, reason: AtomuncError) -> None:
        if not self.timeout.expired():
            self.interruption = reason
            self.timeout.reschedule(0)


class Admission:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.draining = False
        self._deadline = settings.deadline_seconds
        self._capacity = settings.max_queue_molecules
        self._open: set[Ticket] = set()
        self._all_closed = asyncio.Event()
        self._work = 0
        self._body_bytes = 0
        metrics.queue_capacity.set(self._capacity)
        metrics.queue_molecules.set_function(lambda: self._work)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Ticket]:
        if self.draining:
            raise Unavailable("The server is shutting down. Send the request again.")
        ticket = Ticket(asyncio.timeout(self._deadline))
        self._open.add(ticket)
        try:
            async with ticket.timeout:
                yield ticket
        except TimeoutError:
            raise ticket.interruption or DeadlineExceeded(
                f"The request took over {self._deadline:g} s. Send fewer molecules at a time."
            ) from None
        finally:
            self._work -= ticket.work
            self._body_bytes -= ticket.body_bytes
            self._open.remove(ticket)
            if self.draining and not self._open:
                self._all_closed.set()

    def admit_bytes(self, ticket: Ticket, size: int) -> None:
        if self._body_bytes + size > MAX_HELD_BYTES:
            raise Overloaded("The server holds too many large requests. Try again shortly.")
        ticket.body_bytes += size
        self._body_bytes += size

    def admit_molecules(self, ticket: Ticket, smiles: list[str | None]) -> None:
        characters = sum(map(len, filter(None, smiles)))
        if characters > MAX_CHARACTERS:
            raise RequestTooLarge(
                f"The request has {characters:,} SMILES characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Send them in several requests."
            )
        # Time and memory follow atoms, so very long structures count as several molecules.
        work = max(len(smiles), characters * MAX_MOLECULES // MAX_CHARACTERS)
        # An idle server takes any request: one that could never fit would be retried for ever.
        if self._work and self._work + work > self._capacity:
            raise Overloaded(f"{self._work:,} molecules are already waiting. Try again shortly.")
        ticket.work += work
        self._work += work

    async def drain(self, seconds: float) -> None:
        """Refuse new requests, and give the open ones this long."""
        self.draining = True
        if self._open:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._all_closed.wait(), seconds)
        for ticket in self._open:
            ticket.interrupt(Unavailable("The server shut down first. Send the request again."))
