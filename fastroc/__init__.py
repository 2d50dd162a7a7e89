"""Exact, fast ROC analysis: curves, areas, intervals and tests.

Names are imported when first used, so `import fastroc` loads neither Numba nor SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .accumulator import Accumulator as Accumulator
    from .bands import Band as Band
    from .batches import GroupAUCs as GroupAUCs
    from .batches import auc_by as auc_by
    from .batches import auc_columns as auc_columns
    from .binormal_fit import BinormalFit as BinormalFit
    from .binormal_fit import binormal as binormal
    from .comparison import compare as compare
    from .comparison import compare_unpaired as compare_unpaired
    from .curve import ROC as ROC
    from .curve import roc as roc
    from .estimates import Estimate as Estimate
    from .folds import cv_auc as cv_auc
    from .folds import plot_folds as plot_folds
    from .intervals import auc_ci as auc_ci
    from .leaderboard import Comparison as Comparison
    from .leaderboard import Difference as Difference
    from .metrics import auc as auc
    from .metrics import average_precision_score as average_precision_score
    from .metrics import det_curve as det_curve
    from .metrics import precision_recall_curve as precision_recall_curve
    from .metrics import roc_auc_score as roc_auc_score
    from .metrics import roc_curve as roc_curve
    from .multiclass import MulticlassAUC as MulticlassAUC
    from .multiclass import multiclass_auc as multiclass_auc
    from .planning import SampleSize as SampleSize
    from .planning import power as power
    from .planning import sample_size as sample_size
    from .plots import plot_curves as plot_curves
    from .points import OperatingPoint as OperatingPoint
    from .ranksum import MannWhitney as MannWhitney
    from .ranksum import mann_whitney as mann_whitney
    from .resampling import Bootstrap as Bootstrap
    from .resampling import BootstrapPoint as BootstrapPoint
    from .resampling import bootstrap as bootstrap

_MODULES = {
    "accumulator": "Accumulator",
    "bands": "Band",
    "batches": "GroupAUCs auc_by auc_columns",
    "binormal_fit": "BinormalFit binormal",
    "comparison": "compare compare_unpaired",
    "curve": "ROC roc",
    "estimates": "Estimate",
    "folds": "cv_auc plot_folds",
    "intervals": "auc_ci",
    "leaderboard": "Comparison Difference",
    "metrics": "auc average_precision_score det_curve precision_recall_curve roc_auc_score roc_curve",
    "multiclass": "MulticlassAUC multiclass_auc",
    "planning": "SampleSize power sample_size",
    "plots": "plot_curves",
    "points": "OperatingPoint",
    "ranksum": "MannWhitney mann_whitney",
    "resampling": "Bootstrap BootstrapPoint bootstrap",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("dask", "integrations"):
        return import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
