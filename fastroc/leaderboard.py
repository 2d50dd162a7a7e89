"""The results of comparing models."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _text, plots
from ._results import Result, result
from ._types import Array
from .curve import ROC
from .estimates import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LOWER_IS_BETTER = ("fpr_at", "eer", "fpr", "min_cost")


@result
class Difference(Result):
    """Model `a` minus model `b`, with the test that it is zero."""

    a: Hashable
    b: Hashable
    estimate: float
    low: float
    high: float
    standard_error: float
    statistic: float
    df: float
    """Of the statistic's t distribution; infinite where it is normal."""
    pvalue: float
    pvalue_adjusted: float
    """Adjusted for all the pairs in the comparison. The interval is not adjusted."""
    confidence_level: float
    alternative: str
    method: str


@result
class Omnibus(Result):
    """The chi-square test that all the models are equal."""

    statistic: float
    df: int
    pvalue: float


@result
class Comparison(Result):
    """Models on the same rows. `print` shows it as a leaderboard."""

    names: tuple[Hashable, ...]
    statistic: str
    estimates: dict[Hashable, Estimate]
    covariance: Array
    """Of the estimates, in the order of `names`."""
    pairs: tuple[Difference, ...]
    """Each model minus each later one."""
    omnibus: Omnibus
    method: str
    adjust: str
    _reversed: tuple[Difference, ...]
    _curves: dict[Hashable, ROC]

    @property
    def aucs(self) -> dict[Hashable, Estimate]:
        if self.statistic != "auc":
            raise AttributeError(f"this compares {self.statistic}, not AUCs: use .estimates")
        return self.estimates

    def pair(self, a: Hashable, b: Hashable) -> Difference:
        """Model a minus model b."""
        for name in (a, b):
            if name not in self.estimates:
                raise ValueError(f"there is no model {name!r}; the models are {list(self.names)}")
        if a == b:
            zero = dict.fromkeys(("estimate", "low", "high", "standard_error", "statistic"), 0.0)
            return replace(self.pairs[0], a=a, b=b, pvalue=1.0, pvalue_adjusted=1.0, **zero)  # type: ignore[arg-type]
        return next(pair for pair in self.pairs + self._reversed if (pair.a, pair.b) == (a, b))

    def ranking(self) -> list[Hashable]:
        """The names, best first."""
        values = np.array([self.estimates[name].estimate for name in self.names])
        order = np.argsort(values if self.statistic in LOWER_IS_BETTER else -values, kind="stable")
        return [self.names[i] for i in order]

    def plot(
        self,
        ax: "Axes | None" = None,
        kind: plots.Kind | Literal["forest"] | None = None,
        **options: Any,
    ) -> "Axes":
        """Draw the models' curves (the default, where they have one each) or a "forest" of intervals."""
        if kind == "forest" or (kind is None and not self._curves):
            ranked = {name: self.estimates[name] for name in self.ranking()}
            return plots.plot_forest(ranked, self._heading, ax, **options)
        if not self._curves:
            raise ValueError(
                'models with folds or many classes have no one curve: use kind="forest"'
            )
        ranked_curves = {name: self._curves[name] for name in self.ranking()}
        return plots.plot_curves(ranked_curves, ax, kind or "roc", **options)

    @property
    def _heading(self) -> str:
        return "AUC" if self.statistic == "auc" else self.statistic

    def _tables(self) -> tuple[_text.Table, _text.Table, str]:
        ranking, first = self.ranking(), self.pairs[0]
        ends = f"{_text.percent(first.confidence_level)} interval"
        models = [["model", self._heading, ends]]
        for name in ranking:
            own = self.estimates[name]
            models.append([str(name), f"{own.estimate:.4f}", _text.interval(own.low, own.high)])
        shown = list(self.pairs)
        if first.alternative == "two-sided":
            rank = {name: i for i, name in enumerate(ranking)}
            shown = [pair for pair in self.pairs + self._reversed if rank[pair.a] < rank[pair.b]]
            shown.sort(key=lambda pair: (rank[pair.a], rank[pair.b]))
        sided = "p" if first.alternative == "two-sided" else f"p ({first.alternative})"
        pairs = [["pair", "difference", ends, sided, f"p ({self.adjust})"]]
        for pair in shown:
            figures = f"{pair.estimate:+.4f}", _text.interval(pair.low, pair.high)
            p_values = map(_text.pvalue, (pair.pvalue, pair.pvalue_adjusted))
            pairs.append([f"{pair.a} - {pair.b}", *figures, *p_values])
        test = self.omnibus
        closing = f"All equal ({self.method}): chi-square {test.statistic:.2f} on {test.df} df"
        return models, pairs, f"{closing}, p {_text.pvalue(test.pvalue)}"

    def __repr__(self) -> str:
        models, pairs, closing = self._tables()
        return "\n\n".join([_text.text_table(models), _text.text_table(pairs), closing])

    def _repr_html_(self) -> str:
        models, pairs, closing = self._tables()
        return f"{_text.html_table(models)}{_text.html_table(pairs)}<p>{closing}</p>"
