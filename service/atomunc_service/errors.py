"""Failures that only a server has. `failures.py` gives them their status codes."""

from atomunc_core.errors import AtomuncError


class Unauthorized(AtomuncError):
    code = "unauthorized"


class RequestTooLarge(AtomuncError):
    code = "request_too_large"


class Overloaded(AtomuncError):
    code = "overloaded"


class Unavailable(AtomuncError):
    code = "unavailable"


class DeadlineExceeded(AtomuncError):
    code = "deadline_exceeded"


class CallerGone(AtomuncError):
    """Only logs and metrics see this one: nobody is left to read it."""

    code = "caller_gone"


class Internal(AtomuncError):
    def __init__(self, cause: str = "The server failed.") -> None:
        super().__init__(cause)

    def __str__(self) -> str:
        return f"{self.args[0]} Give the reply's X-Request-ID header to whoever runs the server."
