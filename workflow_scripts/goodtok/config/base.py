"""What all parts of the config share: unknown keys are refused, in one short message."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    StringConstraints,
    ValidationError,
    model_validator,
)

from goodtok.errors import InputError, unknown

ID_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]*"
# What pydantic adds to the place of a fault, such as the member of a union that it tried.
NO_KEY = re.compile(r"|\[key]|constrained-(int|float)|(list|function-after)\[.*]")

# These keys change no result.
COSMETIC = ("label", "colour", "licence", "expected", "remark", "keep_weights")
# With other values for these, an experiment is still the paper's.
INCIDENTAL = ("version", "revision", "source", "dump", "file")

Id = Annotated[str, StringConstraints(pattern=f"^{ID_PATTERN}$")]


def _stays_inside(path: str) -> str:
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
        raise ValueError(f"{path!r} must be a relative path without '..'")
    return path


InnerPath = Annotated[str, AfterValidator(_stays_inside)]


def absolute_path(given: str, folder: Path) -> str:
    """A path as a config in `folder` gives it, also with ~ or Windows' backslashes."""
    return os.path.normpath(folder / Path(given.replace("\\", "/")).expanduser())


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(unknown("key", key, cls.model_fields))
        return values

    @classmethod
    def parse(cls, values: Any, where: str = "") -> Self:
        """Validate `values`, which stand at the key `where` of the config."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # Where a key takes one value or a list, each of the two finds a fault.
            first, *_ = faults = error.errors()
            fault = faults[1] if first["type"] == "float_type" and _is_of_list(first, faults) else first
            key = ".".join(str(part) for part in (where, *fault["loc"]) if not NO_KEY.fullmatch(str(part)))
            raise InputError(f"{key or 'config'}: {_explain(fault)}") from None

    def as_dict(self) -> dict[str, Any]:
        """Defaults are left out, so that a release that adds a setting invalidates no result."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def as_json(self) -> str:
        return json.dumps(self.as_dict(), ensure_ascii=False)

    def changed(self, overrides: Mapping[str, Any], where: str = "") -> Self:
        """A copy with `overrides`, which stand at the key `where` of the config, validated anew."""
        return self.parse({**self.as_dict(), **overrides}, where)

    def require_one_of(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            remedy = f"; set {' or '.join(given)} to null" if given else ""
            raise ValueError(f"give exactly one of {', '.join(keys)}{remedy}")


def essential(settings: Settings, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in settings.as_dict().items() if key not in COSMETIC + keys}


def _is_of_list(first: Mapping[str, Any], faults: Sequence[Mapping[str, Any]]) -> bool:
    return isinstance(first["input"], list) and first["loc"][-1] == "constrained-float" and len(faults) > 1


def _explain(fault: Mapping[str, Any]) -> str:
    value = fault["input"]
    match fault["type"]:
        case "value_error":
            return str(fault["ctx"]["error"])
        case "missing":
            return "this key is required"
        case "literal_error":
            return unknown("value", value, fault["ctx"]["expected"].split("'")[1::2])
        case "list_type" if isinstance(value, str | int):
            return f"expected a list; did you mean [{value}]?"
        case "too_short":
            return "must not be empty"
        case "model_type" | "dict_type":
            return f"expected keys with values, got {value!r}"
        case "string_pattern_mismatch" if ID_PATTERN in fault["ctx"]["pattern"]:
            return f"{value!r} becomes part of a path, so use only letters, digits, '.', '_' and '-'"
        case _:
            return f"{fault['msg'].replace('Input should be', 'expected')}, got {value!r}"
