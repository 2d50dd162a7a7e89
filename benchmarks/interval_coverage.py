"""How often 95% intervals hold the truth, and 5% tests reject it. Prints Markdown tables."""

import argparse
import itertools
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import optimize, stats

import fastroc as fr

SIZES = [(10, 10), (20, 20), (10, 500), (50, 50), (30, 1000), (200, 200)]
AUCS = [0.5, 0.7, 0.85, 0.95, 0.99]
NORMAL = stats.norm()


def _ratings(mean):
    cuts = mean / 2 + np.array([-np.inf, -1.2, -0.4, 0.4, 1.2, np.inf])
    return [
        stats.rv_discrete(values=(range(5), np.diff(NORMAL.cdf(cuts - mu)))) for mu in (mean, 0)
    ]


class _Mixture:
    """Seven in ten from N(2 shift, 1), and the rest from N(shift / 2, 1)."""

    def __init__(self, shift):
        self.means = np.array([2 * shift, shift / 2])

    def rvs(self, size, random_state):
        return random_state.normal(size=size) + random_state.choice(self.means, size, p=[0.7, 0.3])

    def sf(self, x):
        return NORMAL.sf(x[:, None] - self.means) @ [0.7, 0.3]


GRID = {
    "binormal, sd 1": lambda d: (stats.norm(d), NORMAL),
    "binormal, sd 2": lambda d: (stats.norm(d, 2), NORMAL),
    "binormal, sd 0.5": lambda d: (stats.norm(d, 0.5), NORMAL),
    "exponential": lambda d: (stats.expon(scale=np.exp(d)), stats.expon()),
    "ratings": _ratings,
}
OTHERS = {
    "skewed": lambda d: (stats.gamma(2 + d), stats.gamma(2)),
    "mixture": lambda d: (_Mixture(d), NORMAL),
    "counts": lambda d: (stats.poisson(2 + d), stats.poisson(2)),
}


def true_auc(pos, neg):
    if hasattr(neg, "pmf"):
        values = np.arange(100)
        return neg.pmf(values) @ (pos.sf(values) + pos.pmf(values) / 2)
    return pos.sf(neg.ppf((np.arange(200_000) + 0.5) / 200_000)).mean()


def setting(job, repeats):
    """The coverage and mean width of each method in one setting."""
    seed, (shape, (m, n), auc) = job
    rng, laws = np.random.default_rng(seed), (GRID | OTHERS)[shape]
    pos, neg = laws(0 if auc == 0.5 else optimize.brentq(lambda d: true_auc(*laws(d)) - auc, 0, 12))
    s = np.hstack([law.rvs(size=(repeats, k), random_state=rng) for law, k in ((pos, m), (neg, n))])
    y, ends = np.arange(m + n) < m, {}
    for method in ("score", "delong", "hanley_mcneil"):
        by = fr.auc_by(
            np.tile(y, repeats),
            s.ravel(),
            np.repeat(range(repeats), m + n),
            method=method,
            workers=1,
        )
        ends[method] = by.low, by.high
    boots = [
        fr.bootstrap(y, own, n_resamples=500, rng=rng, workers=1) for own in s[: repeats // 16]
    ]
    for method in ("bca", "percentile"):
        ends[f"bootstrap, {method}"] = np.array(
            [(e.low, e.high) for e in (b.auc(method=method) for b in boots)]
        ).T
    return {
        name: (np.mean((low <= auc) & (auc <= high)), np.mean(high - low))
        for name, (low, high) in ends.items()
    }


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def two_models(rng, auc, units=100, weighted=False, clusters=None):
    """Two models of equal AUC on `units` rows, or clusters, a class."""
    ids = np.repeat(np.arange(2 * units), rng.integers(1, 10, 2 * units) if clusters else 1)
    y = rng.random(len(ids)) < 0.5 if clusters == "mixed" else ids < units
    parts = (
        rng.normal(size=(2, 2 * units))[:, ids]
        + rng.normal(size=(2, len(ids)))
        + rng.normal(size=len(ids))
    )
    a, b = parts / 3**0.5 + y * 2**0.5 * NORMAL.ppf(auc)
    how = {
        "sample_weight": rng.lognormal(0, 0.8, len(ids)) if weighted else None,
        "cluster": ids if clusters else None,
    }
    return y, a, b, how


def paired(rng, auc, **design):
    y, a, b, how = two_models(rng, auc, **design)
    found = fr.compare(y, {"a": a, "b": b}, **how)
    return holds(found.aucs["a"], auc), found.pairs[0].pvalue < 0.05


def resampled(rng, auc, **design):
    y, a, b, how = two_models(rng, auc, **design)
    found = fr.compare(
        y, {"a": a, "b": b}, method="bootstrap", n_resamples=500, rng=rng, workers=1, **how
    )
    return holds(found.aucs["a"], auc), found.pairs[0].pvalue < 0.05


def band(rng, auc):
    y, a, _, _ = two_models(rng, auc)
    found = fr.bootstrap(y, a, n_resamples=300, rng=rng, workers=1).band()
    truth = NORMAL.cdf(2**0.5 * NORMAL.ppf(auc) + NORMAL.ppf(found.fpr))
    return np.all((found.low <= truth) & (truth <= found.high)), np.nan


def folds(rng, auc, method):
    y, a, _, _ = two_models(rng, auc, units=30)
    return holds(fr.cv_auc(y, a, np.arange(60) % 10, method=method), auc), np.nan


def classes(rng, auc, multi_class):
    y = rng.choice(4, 200, p=[0.4, 0.3, 0.2, 0.1])
    logits = rng.normal(size=(200, 4)) + rng.normal(size=(200, 1))
    logits += np.eye(4)[y] * 2 * NORMAL.ppf(auc)
    return holds(fr.multiclass_auc(y, logits, multi_class=multi_class), auc), np.nan


DESIGNS = {
    "Independent rows": paired,
    "Independent rows, 20 a class": partial(paired, units=20),
    "Weights": partial(paired, weighted=True),
    "Clusters of one class": partial(paired, clusters="pure"),
    "Clusters of both classes": partial(paired, clusters="mixed"),
    "Weights and clusters": partial(paired, weighted=True, clusters="pure"),
    "Weights and clusters, 15 a class": partial(paired, weighted=True, clusters="pure", units=15),
    "Bootstrap": resampled,
    "Bootstrap, weights": partial(resampled, weighted=True),
    "Bootstrap, clusters of both classes": partial(resampled, clusters="mixed"),
    "Simultaneous band": band,
    "10 folds, 30 rows a class": partial(folds, method="score"),
    'The same, method="ledell"': partial(folds, method="ledell"),
    "4 classes, 200 rows, one-vs-rest": partial(classes, multi_class="ovr"),
    "4 classes, 200 rows, one-vs-one": partial(classes, multi_class="ovo"),
}


def design(job, repeats):
    seed, (name, auc) = job
    rng = np.random.default_rng(seed)
    with warnings.catch_warnings(action="ignore"):
        return np.mean([DESIGNS[name](rng, auc) for _ in range(repeats)], axis=0)


def print_methods(pool, shapes, repeats):
    found = list(
        pool.map(
            partial(setting, repeats=repeats), enumerate(itertools.product(shapes, SIZES, AUCS))
        )
    )
    print(
        f"\n| {len(found)} settings | Worst | Mean | Under 0.93 | Width |\n| --- | ---: | ---: | ---: | ---: |"
    )
    widths = np.array([own["score"][1] for own in found])
    for method in found[0]:
        rates, own = np.array([own[method] for own in found]).T
        figures = f"{rates.min():.3f} | {rates.mean():.3f} | {(rates < 0.93).sum()}"
        print(f"| {method} | {figures} | {np.mean(own / widths):.2f} |")


def print_designs(pool, repeats):
    found = pool.map(
        partial(design, repeats=repeats), enumerate(itertools.product(DESIGNS, (0.7, 0.9)))
    )
    print("\n| Design | Coverage at AUC 0.7 | At 0.9 | False rejections at 0.7 | At 0.9 |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, own in zip(DESIGNS, np.reshape(list(found), (-1, 2, 2)), strict=True):
        print(
            "|",
            " | ".join(
                [name, *("" if np.isnan(rate) else f"{rate:.3f}" for rate in own.T.ravel())]
            ),
            "|",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=8000, help="samples in each setting")
    count = parser.parse_args().repeats
    with ProcessPoolExecutor() as workers:
        print_methods(workers, GRID, count)
        print_methods(workers, OTHERS, count)
        print_designs(workers, count // 2)
