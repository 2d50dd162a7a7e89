"""Confidence bands around a ROC curve."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _statistics, plots
from ._bootstrap_intervals import two_class_resamples
from ._kernels.resamples import VALUE
from ._replicates import Replicates
from ._results import Result, result
from ._types import Array
from .estimates import Confidence

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CROSSINGS = 400


@result
class Band(Result):
    """Limits on the TPR at each FPR: for each alone, or, if `simultaneous`, for the whole curve."""

    fpr: Array
    tpr: Array
    low: Array
    high: Array
    confidence_level: float
    simultaneous: bool
    n_one_class: int

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the curve in its band. Takes `label`, `log_fpr` and Matplotlib's line options."""
        return plots.plot_band(self, ax, **options)


def simultaneous_band(replicates: Replicates, fpr: Array, confidence: Confidence) -> Band:
    """The curve moved up-left and down-right by as much as whole resampled curves stray.

    Unlike a vertical band, this allows for error in the FPR where the curve is steep.
    """
    curve, spread = replicates.curve, replicates.spread
    slope = math.sqrt(spread.neg_size / spread.pos_size)  # of the TPR's error to the FPR's
    levels = (np.arange(CROSSINGS) + 0.5) * (slope + 1) / CROSSINGS
    crossings = _statistics.crossings(slope, 1, levels)
    table = replicates.read(crossings)
    strays = table[two_class_resamples(table, 3), VALUE:] - curve._read(crossings)
    # Even a perfect curve leaves room for the rows that a sample this size can miss.
    unseen = 1 - confidence.tail ** (1 / min(spread.pos_size, spread.neg_size))
    across = float(np.quantile(np.abs(strays).max(axis=1), confidence.level))
    across = max(across, unseen / max(slope, 1))
    low = np.where(fpr < across, 0, curve.tpr_at(np.maximum(fpr - across, 0)) - across * slope)
    high = curve.tpr_at(np.minimum(fpr + across, 1)) + across * slope
    ends = confidence.ends(np.where(fpr == 1, 1, low), high)
    return Band(fpr, curve.tpr_at(fpr), *ends, confidence.level, True, len(table) - len(strays))
