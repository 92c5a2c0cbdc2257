"""Failures that a user can act on. Only the HTTP layer maps them to status codes."""


class AtomuncError(Exception):
    """The message names the cause and the fix; `code` is stable, for programs."""

    code = "internal"


class InvalidRequest(AtomuncError):
    """An argument or a file that cannot be used as given."""

    code = "invalid_request"


class DeviceUnavailable(AtomuncError):
    code = "unavailable"


class StructureError(AtomuncError):
    """One structure that cannot be scored."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
