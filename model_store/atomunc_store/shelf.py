"""The files of one location, each written once:

NAME/weights/HASH.safetensors
NAME/versions/N.json
NAME/promotions/N.json
"""

import re

from atomunc_core.spec import Record
from atomunc_store.documents import RESTORE, checksum, decode, encode
from atomunc_store.errors import DamagedBundle, StoreUnavailable
from atomunc_store.manifest import Manifest
from atomunc_store.names import NAME
from atomunc_store.objects import Objects
from atomunc_store.promotions import START, Promotion

_NUMBERED = re.compile(r"([1-9][0-9]*)\.json")


class Shelf:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        # The prefixes under which this process has seen files.
        self._filled: set[str] = set()

    def names(self) -> list[str]:
        folders = filter(NAME.fullmatch, self._children(None))
        # A writer that was killed may have left weights and no version.
        return [name for name in folders if self.versions(name)]

    def versions(self, name: str) -> list[int]:
        return self._numbers(f"{name}/versions")

    def manifest(self, name: str, version: int) -> Manifest:
        subject, key = f"{name}@{version}", _manifest_key(name, version)
        manifest = decode(self.objects.get(key), Manifest, subject, key)
        if (manifest.name, manifest.version) != (name, version):
            raise DamagedBundle(
                f"{subject} is damaged: {key} describes {manifest.identity}. "
                "A model's files cannot be renamed; put them back under their own name."
            )
        return manifest

    def add_manifest(self, manifest: Manifest) -> bool:
        """False if another writer took that version first."""
        return self._create(_manifest_key(manifest.name, manifest.version), manifest)

    def weights(self, manifest: Manifest) -> bytes:
        key = _weights_key(manifest)
        content = self.objects.get(key)
        if content is None or checksum(content) != manifest.weights_checksum:
            fault = "is missing" if content is None else "fails its checksum"
            raise DamagedBundle(f"{manifest.identity} is damaged: {key} {fault}. {RESTORE}")
        return content

    def add_weights(self, manifest: Manifest, content: bytes) -> None:
        key = _weights_key(manifest)
        # The key is the content's hash, so anything else found under it is a damaged copy.
        if not self.objects.create(key, content) and self.objects.get(key) != content:
            self.objects.repair(key, content)

    def promotion_numbers(self, name: str) -> list[int]:
        return self._numbers(f"{name}/promotions")

    def last_promotion_number(self, name: str) -> int:
        return max(self.promotion_numbers(name), default=START)

    def promotion(self, name: str, number: int) -> Promotion:
        if number == START:
            return Promotion(action="promote", version=None, previous=None)
        key = _promotion_key(name, number)
        return decode(self.objects.get(key), Promotion, f"The promotion log of {name}", key)

    def add_promotion(self, name: str, number: int, promotion: Promotion) -> bool:
        """False if another writer took that entry first."""
        return self._create(_promotion_key(name, number), promotion)

    def _numbers(self, prefix: str) -> list[int]:
        matches = map(_NUMBERED.fullmatch, self._children(prefix))
        return sorted(int(match[1]) for match in matches if match)

    def _children(self, prefix: str | None) -> list[str]:
        """A lost volume looks like an empty store, and would hand its names to the built-ins."""
        children = self.objects.children(prefix)
        if not children and self._filled:
            if not self.objects.children():
                raise StoreUnavailable(
                    f"The store {self.objects.location} held models and is now empty or gone. "
                    "Check that it is still mounted."
                )
            # The volume may have come back between those two looks.
            if prefix in self._filled:
                children = self.objects.children(prefix)
        if children and prefix is not None:
            self._filled.add(prefix)
        return children

    def _create(self, key: str, record: Record) -> bool:
        content = encode(record)
        # A write that was retried after its reply got lost finds its own file in the way.
        return self.objects.create(key, content) or self.objects.get(key) == content


def _manifest_key(name: str, version: int) -> str:
    return f"{name}/versions/{version}.json"


def _weights_key(manifest: Manifest) -> str:
    return (
        f"{manifest.name}/weights/{manifest.weights_checksum.removeprefix('sha256:')}.safetensors"
    )


def _promotion_key(name: str, number: int) -> str:
    return f"{name}/promotions/{number}.json"
