"""The store's environment variables."""

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from atomunc_core.errors import InvalidRequest


class StoreSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ATOMUNC_", env_ignore_empty=True, frozen=True)

    store: str = Field(default_factory=lambda: str(user_data_path("atomunc") / "models"))
    allow_replay_mismatch: bool = False
    s3_instance_credentials: bool = False


def read_settings() -> StoreSettings:
    try:
        return StoreSettings()
    except ValidationError as error:
        variable = f"ATOMUNC_{error.errors()[0]['loc'][0]}".upper()
        raise InvalidRequest(f"{variable} is a switch. Set it to 1 or 0.") from None
