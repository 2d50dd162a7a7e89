"""Importing the packages that only an extra installs."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{module.partition('.')[0]} is not installed. It comes with fastroc's {extra!r} extra: "
            f"run pip install '.[{extra}]' in a checkout of fastroc",
            name=error.name,
        ) from error
