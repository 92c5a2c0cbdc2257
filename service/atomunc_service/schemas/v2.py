"""The Open Inference Protocol's messages, as far as this service uses them."""

import math
import struct
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from atomunc_core.errors import InvalidRequest
from atomunc_service.admission import check_count
from atomunc_service.schemas.requests import ASPIRIN, DEFAULT_COVERAGE, Coverage, readable

_LENGTH = struct.Struct("<I")
Count = Annotated[int, Field(ge=0, strict=True)]


class InputParameters(BaseModel):
    binary_data_size: Count | None = Field(None, description="Bytes after the JSON, if no `data`.")


class InputTensor(BaseModel):
    name: Literal["smiles"]
    datatype: Literal["BYTES"]
    shape: list[Count] = Field(
        min_length=1, max_length=2, fail_fast=True, description="[n] or [n, 1]."
    )
    parameters: InputParameters | None = None
    data: list[Any] | None = Field(None, description="Strings, flat or nested.")

    def smiles(self, binary: bytes) -> list[str | None]:
        if self.shape[1:] not in ([], [1]):
            raise InvalidRequest("The shape of smiles must be [n] or [n, 1].")
        count = math.prod(self.shape)
        check_count(count)
        size = self.parameters.binary_data_size if self.parameters else None
        if (size is None) == (self.data is None) or (size or 0) != len(binary):
            raise InvalidRequest(
                "Send smiles either as data, or as exactly binary_data_size bytes after the JSON."
            )
        items = _unpack(binary, count) if self.data is None else self.data
        if len(items) != count:
            raise InvalidRequest(f"The shape of smiles says {count} elements; the data does not.")
        items = [item[0] if isinstance(item, list) and len(item) == 1 else item for item in items]
        if not all(item is None or isinstance(item, str) for item in items):
            raise InvalidRequest("Each element of smiles must be a string.")
        return [readable(item) for item in items]


def _unpack(binary: bytes, count: int) -> list[str]:
    """Each element is its length in four bytes, then its text."""
    items: list[str] = []
    end = 0
    while len(items) < count and end + _LENGTH.size <= len(binary):
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(binary, end)[0]
        items.append(binary[start:end].decode(errors="replace"))
    if end != len(binary):
        raise InvalidRequest(f"The binary data is not {count} strings, each after its length.")
    return items


class RequestParameters(BaseModel):
    """Other parameters are ignored: clients add their own."""

    coverage: Coverage = Field(default=DEFAULT_COVERAGE, strict=True)


class WantedOutput(BaseModel):
    name: str


class InferRequest(BaseModel):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "inputs": [
                        {"name": "smiles", "datatype": "BYTES", "shape": [1], "data": [ASPIRIN]}
                    ]
                }
            ]
        }
    )

    id: str | None = None
    parameters: RequestParameters | None = None
    inputs: list[InputTensor] = Field(min_length=1, max_length=1, fail_fast=True)
    outputs: list[WantedOutput] | None = Field(None, max_length=10_000, fail_fast=True)


class TensorMetadata(BaseModel):
    name: str
    datatype: Literal["FP64", "BYTES"]
    shape: list[int]


class OutputTensor(TensorMetadata):
    data: list[float | str | None] = Field(description="Null where there is no number.")


class InferResponse(BaseModel):
    model_name: str
    model_version: str
    id: str
    outputs: list[OutputTensor]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]


class ModelReady(BaseModel):
    name: str
    ready: bool


class ServerMetadata(BaseModel):
    name: str
    version: str
    extensions: list[str]


class ProtocolError(BaseModel):
    error: str
