"""Connecting to an S3 bucket, configured by the usual AWS_ variables."""

import os
import re
from collections.abc import Mapping
from datetime import timedelta

from obstore.store import S3Store

from atomunc_core.errors import InvalidRequest

_CREDENTIAL_SOURCES = (
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
)
_ENDPOINTS = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[\w./-]*)?", re.ASCII)
_HEADER_VALUES = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
)
_SILENCE = timedelta(seconds=10)
_TRANSFER = timedelta(minutes=2)


def connect(url: str, instance_credentials: bool, *, uploads: bool = False) -> S3Store:
    check_variables(os.environ)
    if not instance_credentials:
        require_credentials(os.environ)
    return S3Store.from_url(
        url,
        client_options={
            "allow_http": any(os.environ.get(name, "").startswith("http:") for name in _ENDPOINTS),
            "connect_timeout": timedelta(seconds=3),
            "timeout": _TRANSFER,
            # A server is silent until it has the whole of an upload.
            "read_timeout": _TRANSFER if uploads else _SILENCE,
        },
        # The default keeps trying for three minutes, which looks like a hang.
        retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=5)},
    )


def check_variables(environment: Mapping[str, str]) -> None:
    """obstore meets these slips with a Rust panic. No message repeats a value: it may be secret."""
    for name in _HEADER_VALUES:
        if re.search(r"[^!-~]", environment.get(name, "")):
            raise InvalidRequest(
                f"{name} holds a line end, a space or a character outside ASCII. Remove it."
            )
    for name in _ENDPOINTS:
        if name in environment and not _ENDPOINT.fullmatch(environment[name]):
            raise InvalidRequest(
                f"{name} must look like https://host:9000, with no password, space or line end. "
                "Unset it to use AWS itself."
            )


def require_credentials(environment: Mapping[str, str]) -> None:
    """Refuse a set-up in which obstore would turn to the cloud's metadata address unasked."""
    if environment.get("AWS_SKIP_SIGNATURE", "").lower() in ("1", "true"):
        return
    if not any(all(map(environment.get, source)) for source in _CREDENTIAL_SOURCES):
        raise InvalidRequest(
            "An S3 store needs credentials, and the environment has none. Set AWS_ACCESS_KEY_ID "
            "and AWS_SECRET_ACCESS_KEY, or AWS_SKIP_SIGNATURE=true for a public bucket, or "
            "ATOMUNC_S3_INSTANCE_CREDENTIALS=1 to use this EC2 instance's role."
        )
