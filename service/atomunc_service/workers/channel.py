"""The front process's end of one worker: the child process and the socket to it."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections import deque
from typing import Any, Self, cast

from atomunc_core.errors import AtomuncError
from atomunc_core.spec import ModelIdentity
from atomunc_service.workers.messages import HEADER, Message, ServedModel, encode

# These libraries size their pools from the host's cores, and a worker is meant to use one.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerLost(Exception):
    """The process ended, or hung and was ended, before it answered."""


class Worker(asyncio.Protocol):
    """Answers messages in the order in which they were sent."""

    _transport: asyncio.Transport

    def __init__(self, process: subprocess.Popen[bytes], patience: float) -> None:
        self.process = process
        self.models: set[ModelIdentity] = set()
        self.lost = asyncio.Event()
        self._patience = patience
        self._received = bytearray()
        self._replies: deque[tuple[asyncio.Future[Any], asyncio.TimerHandle]] = deque()

    @classmethod
    async def start(cls, device: str, patience: float) -> Self:
        """`patience` is how many seconds an answer may take before the worker is killed."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                # -P keeps the working directory's files from shadowing our imports.
                [sys.executable, "-P", "-m", "atomunc_service.workers.main", device],
                stdin=theirs.fileno(),
                env=os.environ | ONE_THREAD,
            )
        worker = cls(process, patience)
        await asyncio.get_running_loop().create_connection(lambda: worker, sock=ours)
        return worker

    async def load(self, model: ServedModel) -> None:
        if (identity := model.identity) not in self.models:
            await self.ask(model)
            self.models.add(identity)

    async def ask(self, message: Message) -> Any:
        answer = await self.tell(message)
        if isinstance(answer, AtomuncError | WorkerLost):
            raise answer
        return answer

    def tell(self, message: Message) -> asyncio.Future[Any]:
        """Send at once. The future may be ignored: a failure is its result, and is not raised."""
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        if self._transport.is_closing():
            reply.set_result(WorkerLost())
        else:
            self._transport.write(encode(message))
            self._replies.append((reply, loop.call_later(self._patience, self.process.kill)))
        return reply

    def stop(self) -> int:
        """A worker holds nothing worth saving, so it is not asked nicely."""
        self.process.kill()
        self._transport.abort()
        return self.process.wait()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= HEADER.size:
            end = HEADER.size + HEADER.unpack_from(received)[0]
            if len(received) < end:
                break
            self._settle(pickle.loads(memoryview(received)[HEADER.size : end]))
            del received[:end]

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost.set()
        while self._replies:
            self._settle(WorkerLost())

    def _settle(self, answer: object) -> None:
        reply, watchdog = self._replies.popleft()
        watchdog.cancel()
        if not reply.cancelled():
            reply.set_result(answer)
