"""The server's settings. Each is also an environment variable: `port` is ATOMUNC_PORT."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Device
from atomunc_store.settings import StoreSettings


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ATOMUNC_", frozen=True, allow_inf_nan=False)

    store: str | None = None
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    device: Device = "auto"
    # Worker processes, of one thread each. None follows the CPU allowance.
    threads: PositiveInt | None = None

    default_model: str = "solubility"
    poll_seconds: PositiveFloat = 2.0
    max_pinned_models: PositiveInt = 4

    max_queue_molecules: PositiveInt = 20_000
    max_batch_atoms: PositiveInt = 12_000
    deadline_seconds: PositiveFloat = 60.0
    drain_seconds: float = Field(30.0, ge=0)

    # Separated by commas or white space, in the variable and in the file alike.
    api_keys: SecretStr | None = None
    api_keys_file: Path | None = None
    public_metrics: bool = False

    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)
    ] = "info"


def read_settings(**flags: Any) -> Settings:
    """The environment's settings, overridden by the flags that were given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        source = f"--{name}" if flags.get(name) is not None else f"ATOMUNC_{name.upper()}"
        raise InvalidRequest(f"{source} is {problem['input']!r}. {problem['msg']}.") from None


def unknown_variables() -> list[str]:
    """A misspelt ATOMUNC_API_KEYS, say, would otherwise leave the server open without a word."""
    known = {
        f"ATOMUNC_{name}".upper() for name in Settings.model_fields | StoreSettings.model_fields
    }
    return sorted({name for name in os.environ if name.startswith("ATOMUNC_")} - known)
