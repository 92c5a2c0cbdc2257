"""Connecting to an S3 bucket, configured by the usual AWS_ variables."""

import os
from collections.abc import Mapping
from datetime import timedelta

from obstore.store import S3Store

from atomunc_store.errors import StoreUnavailable

_CREDENTIAL_SOURCES = (
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
)


def require_credentials(environment: Mapping[str, str]) -> None:
    """Refuse a set-up in which obstore would turn to the cloud's metadata address unasked."""
    if environment.get("AWS_SKIP_SIGNATURE", "").lower() in ("1", "true"):
        return
    if not any(all(map(environment.get, source)) for source in _CREDENTIAL_SOURCES):
        raise StoreUnavailable(
            "An S3 store needs credentials, and the environment has none. Set AWS_ACCESS_KEY_ID "
            "and AWS_SECRET_ACCESS_KEY, or AWS_SKIP_SIGNATURE=true for a public bucket, or "
            "ATOMUNC_S3_INSTANCE_CREDENTIALS=1 to use this EC2 instance's role."
        )


def connect(url: str, instance_credentials: bool) -> S3Store:
    if not instance_credentials:
        require_credentials(os.environ)
    endpoints = (
        os.environ.get(name, "")
        for name in ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
    )
    return S3Store.from_url(
        url,
        client_options={
            "allow_http": any(endpoint.startswith("http://") for endpoint in endpoints),
            "connect_timeout": timedelta(seconds=3),
            "timeout": timedelta(seconds=30),
        },
        # The default keeps trying for three minutes, which looks like a hang.
        retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=5)},
    )
