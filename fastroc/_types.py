"""Type names shared by the package."""

from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
ArrayLike: TypeAlias = Any
"""A list, a NumPy array, a pandas, Polars or Arrow column, or a CPU tensor."""
NanPolicy: TypeAlias = Literal["raise", "omit"]
Alternative: TypeAlias = Literal["two-sided", "less", "greater"]
