"""Optional API keys."""

import hashlib
import hmac

from atomunc_core.errors import InvalidRequest
from atomunc_service.errors import Unauthorized
from atomunc_service.settings import Settings


class ApiKeys:
    """With no key configured, everyone is let in."""

    def __init__(self, settings: Settings) -> None:
        keys: list[str] = []
        if settings.api_keys is not None:
            keys += _split(settings.api_keys.get_secret_value(), "ATOMUNC_API_KEYS")
        if (path := settings.api_keys_file) is not None:
            try:
                keys += _split(path.read_text("utf-8-sig"), f"ATOMUNC_API_KEYS_FILE ({path})")
            except (OSError, UnicodeError) as error:
                raise InvalidRequest(f"Cannot read ATOMUNC_API_KEYS_FILE: {error}") from None
        # Digests have one length, so a comparison's time does not give away a key's.
        self._digests = [hashlib.sha256(key.encode()).digest() for key in keys]

    @property
    def required(self) -> bool:
        return bool(self._digests)

    def check(self, authorization: str | None) -> None:
        if not self.required:
            return
        scheme, _, key = (authorization or "").partition(" ")
        offered = hashlib.sha256(key.strip().encode("latin-1")).digest()
        matches = sum(hmac.compare_digest(offered, digest) for digest in self._digests)
        if scheme.lower() != "bearer" or not matches:
            raise Unauthorized("Send a valid API key in the header `Authorization: Bearer KEY`.")


def _split(text: str, source: str) -> list[str]:
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    keys = " ".join(lines).replace(",", " ").split()
    if not keys:
        # A secret that failed to mount must not leave the server open.
        raise InvalidRequest(f"{source} holds no key. Add one, or unset it to serve without keys.")
    return keys
