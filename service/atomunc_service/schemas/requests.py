"""What callers send to /predict, /predict/batch and /depict."""

import json
import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from atomunc_core.errors import InvalidRequest
from atomunc_service.admission import MAX_MOLECULES, check_count
from atomunc_service.workers.messages import ColourBy

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
DEFAULT_COVERAGE = 0.9
_SURROGATE = re.compile("[\ud800-\udfff]")
_write_json = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def as_json(value: Any) -> bytes:
    try:
        return _write_json(value).encode()
    except (ValueError, RecursionError):
        raise ValueError("it is too large or too deep to echo. Send it as text") from None


def _whole_number(value: Any) -> Any:
    # JSON does not tell 3 from 3.0.
    return int(value) if isinstance(value, float) and value.is_integer() else value


Coverage = Annotated[
    float, Field(gt=0, lt=1, description="How often the interval should hold a measurement.")
]
Version = Annotated[int, Field(ge=1), BeforeValidator(_whole_number)]
# Kept as JSON text, which while it waits takes a fraction of the memory of a nested value.
Id = Annotated[
    Any, AfterValidator(as_json), Field(description="Any JSON value. It is echoed as given.")
]


def readable(smiles: str | None) -> str | None:
    """JSON can carry half of a surrogate pair, which UTF-8 cannot send back."""
    return smiles if smiles is None or smiles.isascii() else _SURROGATE.sub("\ufffd", smiles)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    model: str | None = Field(None, description="NAME or NAME@3. The default is a setting.")
    version: Version | None = Field(None, description="Left out, the promoted version answers.")
    coverage: Coverage = DEFAULT_COVERAGE
    atoms: bool = Field(True, description="Include each atom's values.")
    mapped_smiles: bool = Field(False, description="Add the SMILES with map number = index + 1.")

    @model_validator(mode="before")
    @classmethod
    def refuse_early(cls, body: Any) -> Any:
        """Stop at the first fault, before a huge body is validated item by item."""
        if not isinstance(body, dict):
            raise ValueError('it must be a JSON object, such as {"smiles": "CCO"}')
        fields = cls.model_fields
        for name in body:
            if name not in fields:
                raise ValueError(f"{name[:80]!a} is not a field. Use {', '.join(sorted(fields))}")
        smiles = body.get("smiles")
        if "ids" not in fields and isinstance(smiles, list):
            raise ValueError("smiles must be one string here. Send a list to /predict/batch")
        if isinstance(smiles, list):
            check_count(len(smiles))
        return body

    def reference(self, default: str) -> str:
        name, pinned, version = (default if self.model is None else self.model).partition("@")
        if self.version is None:
            return name + pinned + version
        if pinned and self.model is not None and version != str(self.version):
            raise InvalidRequest("model and version name different versions. Give only one.")
        return f"{name}@{self.version}"


class PredictRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"smiles": ASPIRIN}]})

    smiles: str
    id: Id = Field(None, validate_default=True)


class DepictRequest(PredictRequest):
    colour_by: ColourBy | None = Field(None, description="Left out, all three side by side.")
    target: str | None = Field(None, description="Which property of a multi-target model.")


class BatchRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"smiles": [ASPIRIN, "CCO"]}]})

    smiles: list[str | None] = Field(max_length=MAX_MOLECULES, fail_fast=True)
    ids: list[Id] | None = Field(None, max_length=MAX_MOLECULES, description="One for each SMILES.")

    @model_validator(mode="after")
    def one_id_each(self) -> Self:
        if self.ids is not None and len(self.ids) != len(self.smiles):
            raise ValueError(f"there are {len(self.ids)} ids for {len(self.smiles)} SMILES")
        return self
