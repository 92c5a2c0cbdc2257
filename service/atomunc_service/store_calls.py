"""Calls to the store, which block, and on a lost network volume may never return."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from atomunc_store.errors import StoreUnavailable

LOOKUP_SECONDS = 10.0
DOWNLOAD_SECONDS = 120.0

Answer = TypeVar("Answer")


async def look_up(method: Callable[..., Answer], *arguments: str) -> Answer:
    return await _within(LOOKUP_SECONDS, method, *arguments)


async def download(method: Callable[..., Answer], *arguments: str) -> Answer:
    return await _within(DOWNLOAD_SECONDS, method, *arguments)


async def _within(seconds: float, method: Callable[..., Answer], *arguments: str) -> Answer:
    try:
        async with asyncio.timeout(seconds):
            return await asyncio.to_thread(method, *arguments)
    except TimeoutError:
        raise StoreUnavailable(f"The store gave no answer in {seconds:g} s.") from None
