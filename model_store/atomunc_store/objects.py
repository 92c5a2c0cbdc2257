"""Bytes under keys, in a folder or a bucket. Everything above this file is the same for both."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from stat import S_ISDIR
from urllib.request import url2pathname
from uuid import uuid4

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, S3Store

from atomunc_core.errors import InvalidRequest
from atomunc_store import s3
from atomunc_store.errors import StoreUnavailable

_BUCKET_URL = re.compile(r"s3://[\w.-]+(/.*)?")


class Objects:
    """A folder that does not exist yet is empty, and is made by the first write."""

    def __init__(self, location: str, instance_credentials: bool = False) -> None:
        self.folder = _folder_of(location)
        self.location = location if self.folder is None else str(self.folder)
        self._bucket = cache(partial(s3.connect, location, instance_credentials))
        if self.folder is None:
            # A mistake in the variables is found now, and not taken for an outage later.
            with self._reporting("opened"):
                self._connect()

    def children(self, prefix: str | None = None) -> list[str]:
        """Names of the files and folders directly under a prefix."""
        with self._reporting("read"):
            if self.folder is not None and not _is_folder(self.folder / (prefix or "")):
                return []
            listing = self._connect().list_with_delimiter(prefix)
        paths = [*listing["common_prefixes"], *(entry["path"] for entry in listing["objects"])]
        return [path.rpartition("/")[2] for path in paths]

    def get(self, key: str) -> bytes | None:
        with self._reporting("read"):
            try:
                return bytes(self._connect().get(key).bytes())
            except FileNotFoundError:
                return None

    def create(self, key: str, content: bytes) -> bool:
        """Write a whole object or nothing. False if the key was taken."""
        with self._reporting("written"):
            try:
                self._connect(writing=True).put(key, content, mode="create")
            except AlreadyExistsError:
                return False
        return True

    def repair(self, key: str, content: bytes) -> None:
        with self._reporting("written"):
            self._connect(writing=True).put(key, content, use_multipart=False)

    def check_writable(self) -> None:
        """Try out, on an empty file, the create-only write that keeps versions immutable."""
        key = f".write-check-{uuid4().hex}"
        self.create(key, b"")
        overwritten = self.create(key, b"")
        # A bucket's policy may well forbid deleting, and the empty file does no harm.
        with suppress(BaseError, OSError):
            self._connect().delete(key)
        if overwritten:
            raise StoreUnavailable(
                f"The store {self.location} overwrites a file when told to create it only, so "
                "versions could be lost. Use an S3 server that honours If-None-Match."
            )

    def _connect(self, writing: bool = False) -> LocalStore | S3Store:
        if self.folder is None:
            return self._bucket(uploads=writing)
        return LocalStore(self.folder, mkdir=writing)

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            # Below its first line, obstore's message is a dump of Rust structures.
            cause = str(error).partition("\n")[0].rstrip(".")
            advice = (
                "Check the bucket's name and the AWS_ variables."
                if self.folder is None
                else "Check the folder's permissions, and that its file system has hard links."
            )
            raise StoreUnavailable(
                f"The store {self.location} cannot be {verb}: {cause}. {advice}"
            ) from error


def _is_folder(path: Path) -> bool:
    """Unlike Path.is_dir, never takes a folder that may not be read for one that is absent."""
    try:
        return S_ISDIR(path.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False


def _folder_of(location: str) -> Path | None:
    """The absolute folder that a location names, or None for a bucket."""
    if "://" in location:
        if _BUCKET_URL.fullmatch(location):
            return None
        if not location.startswith("file:///"):
            # The URL is left out of the message, since it may hold a password.
            raise InvalidRequest(
                "The store must be a folder, file:///folder or s3://bucket/prefix. An S3 "
                "server's address and keys go in AWS_ENDPOINT_URL and the other AWS_ variables."
            )
        location = url2pathname(location.removeprefix("file://"))
    # Links stay unresolved, so that a server follows one that is repointed.
    folder = Path(os.path.abspath(os.path.expanduser(location)))  # noqa: PTH100, PTH111
    if folder.is_file():
        raise InvalidRequest(f"The store {folder} is a file. Give a folder or an s3:// URL.")
    return folder
