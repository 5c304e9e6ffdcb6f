"""Checking what users set, on the command line or in a TOML file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import pydantic

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.files import read_text


class Settings(pydantic.BaseModel):
    """Named, typed and bounded values, in which an unknown key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any], where: str) -> Self:
        try:
            return cls.model_validate(dict(values))
        except pydantic.ValidationError as error:
            raise HyperheurError(f"{where}: {cls._explain(error.errors()[0])}") from None

    @classmethod
    def _explain(cls, fault: Mapping[str, Any]) -> str:
        key = ".".join(part for part in fault["loc"] if isinstance(part, str))
        if fault["type"] == "extra_forbidden":
            return f"unknown key {key!r}. {suggestion(key, cls.model_fields)}"
        if fault["type"] == "missing":
            return f"{key} is missing a value"
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        return f"{key} cannot be {str(fault['input'])[:100]!r}: {reason}" if key else str(reason)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise HyperheurError(f"{path}: not valid TOML: {error}") from None
