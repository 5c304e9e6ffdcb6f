"""Checking what users set, on the command line or in a TOML file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import pydantic

from hyperheur.errors import HyperheurError, suggestion
from hyperheur.files import read_text


def main_fault(error: pydantic.ValidationError) -> Mapping[str, Any]:
    """A misspelt key is also a missing one, and it is the misspelling that the user must hear of."""
    return max(error.errors(), key=lambda fault: fault["type"] == "extra_forbidden")


class Settings(pydantic.BaseModel):
    """Named, typed and bounded values, in which an unknown key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any], where: str) -> Self:
        """The key a.b sets b among the settings that are called a."""
        nested = {key: value for key, value in values.items() if not cls._inner(key)}
        for key, value in values.items():
            if cls._inner(key):
                outer, _, inner = key.partition(".")
                nested[outer] = (
                    {**nested[outer], inner: value} if isinstance(nested.get(outer), dict) else {inner: value}
                )
        try:
            return cls.model_validate(nested)
        except pydantic.ValidationError as error:
            raise HyperheurError(f"{where}: {cls._explain(main_fault(error))}") from None

    def flat(self) -> dict[str, Any]:
        """Every value as JSON would hold it, under the key that sets it."""
        flat: dict[str, Any] = {}
        for name, value in self.model_dump(mode="json").items():
            is_inner = isinstance(getattr(self, name), Settings)
            flat |= {f"{name}.{key}": inner for key, inner in value.items()} if is_inner else {name: value}
        return flat

    @classmethod
    def _inner(cls, key: str) -> type[Settings] | None:
        outer, dot, _ = key.partition(".")
        kind = cls.model_fields[outer].annotation if dot and outer in cls.model_fields else None
        return kind if isinstance(kind, type) and issubclass(kind, Settings) else None

    @classmethod
    def _explain(cls, fault: Mapping[str, Any]) -> str:
        key = ".".join(part for part in fault["loc"] if isinstance(part, str))
        if fault["type"] == "extra_forbidden":
            inner = cls._inner(key)
            valid = [f"{key.partition('.')[0]}.{name}" for name in inner.model_fields] if inner else cls.model_fields
            return f"unknown key {key!r}. {suggestion(key, valid) or 'There is nothing to set.'}"
        if fault["type"] == "missing":
            return f"{key} is missing a value"
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        return f"{key} cannot be {str(fault['input'])[:100]!r}: {reason}" if key else str(reason)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise HyperheurError(f"{path}: not valid TOML: {error}") from None
