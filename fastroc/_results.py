"""What every result shares."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar, dataclass_transform

import numpy as np

from ._text import brief

Class = TypeVar("Class")


@dataclass_transform(frozen_default=True, eq_default=False)
def result(cls: type[Class]) -> type[Class]:
    """Make a subclass of `Result` a frozen dataclass."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


def jsonable(value: Any) -> Any:
    """Strict JSON: NaN becomes null, and the infinities become "inf" and "-inf"."""
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, np.ndarray):
        if value.dtype.char in "efd?bBhHiIlLqQ" and np.isfinite(value).all():
            return value.tolist()
        return [jsonable(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, np.integer | np.bool_) and not isinstance(value, np.timedelta64):
        return value.item()
    return value if value is None or isinstance(value, int) else str(value)


def read_only(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    view = array.view()
    view.setflags(write=False)
    return view


@result
class Result:
    def __post_init__(self) -> None:
        values = vars(self)
        for name, value in values.items():
            if type(value) is np.ndarray and name[0] != "_":
                values[name] = read_only(value)

    def _public(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    def _shown(self) -> dict[str, Any]:
        return {name: value for name, value in self._public().items() if value is not None}

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON. NaN is None, and the infinities are "inf" and "-inf"."""
        return {name: jsonable(value) for name, value in self._public().items()}

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={brief(value)}" for name, value in self._shown().items())
        return f"{type(self).__name__}({shown})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result) or type(other) is not type(self):
            return NotImplemented
        return self.to_dict() == other.to_dict()

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone, without what cached properties have added."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()
