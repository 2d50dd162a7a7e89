"""The table of cases."""

import io
import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import data
import numpy as np
import peers
import scors
from matplotlib.figure import Figure
from scipy import special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import fastroc as fr


class Case(NamedTuple):
    """`ours` and each of `others` take the input and return the call to time."""

    section: str
    name: str
    make: Callable[[], Any]
    ours: Callable
    others: dict[str, Callable]
    target: float | None = None  # the least ratio of the fastest other's time to ours
    tolerance: float | None = 1e-9  # None where the others compute something else
    answer: Callable = np.asarray
    most_seconds: float | None = None
    most_bytes: float | None = None
    turns: int = 5


def on(call):
    """A contender from a function of the input."""
    return lambda d: partial(call, d)


def count(n):
    return str(n) if n < 10_000 else f"{n:.0e}".replace("e+0", "e")


def rows(n, *args, **kwargs):
    return partial(data.rows, n, *args, **kwargs)


def ends(estimate):
    return estimate.low, estimate.high


def vertices(d):
    curve = fr.roc(d.y, d.s)
    return curve.fpr, curve.tpr, curve.thresholds


def resamples_for(n):
    """rapidstats can crash at 2000, and takes a minute for 500 on a million rows."""
    return 500 if n <= 10**5 else 200


def boot(d, **how):
    return fr.bootstrap(d.y, d.s, n_resamples=resamples_for(len(d.y)), rng=0, **how)


AUC = on(lambda d: fr.roc_auc_score(d.y, d.s))
WEIGHTED = on(lambda d: fr.roc_auc_score(d.y, d.s, sample_weight=d.weights))
PRECISION = on(lambda d: fr.average_precision_score(d.y, d.s))
INTERVAL = on(lambda d: ends(fr.auc_ci(d.y, d.s)))
PAIRED = on(lambda d: abs(fr.compare(d.y, {"a": d.s, "b": d.other}).pairs[0].statistic))
GROUPS = on(lambda d: fr.auc_by(d.y, d.s, d.groups).auc)
BOOTSTRAP = on(lambda d: ends(boot(d).auc()))
M = 10**6


def most_bytes(n, dtype="float64"):
    """What an unweighted AUC may add. Small samples need up to 1 MB, whatever their size."""
    return max(1.25 * n * np.dtype(dtype).itemsize, 1e6)


def bootstrap_case(section, name, make, n, target, resampling="stratified"):
    sampling = "poisson" if resampling == "poisson" else "multinomial"
    ours = on(lambda d: ends(boot(d, resampling=resampling).auc()))
    others = peers.rapidstats_bootstrap(resamples_for(n), sampling)
    # Both are Monte Carlo, and agree to a fraction of the interval's width.
    width = 1 / np.sqrt(n * make.keywords.get("positives", 0.5))
    return Case(section, name, make, ours, others, target, 0.4 * width)


def core():
    case = partial(Case, "core")
    yield case("AUC, 100 rows", rows(100), AUC, peers.AUC, 2)
    yield case("AUC, 1e4", rows(10**4), AUC, peers.AUC, 3)
    for n, dtype, target in (
        (M, "float64", 7),
        (M, "float32", 10),
        (10 * M, "float64", 12),
        (10 * M, "float32", 20),
    ):
        others, tolerance = (
            peers.AUC if n == M else peers.FAST_AUC,
            1e-6 if dtype == "float32" else 1e-9,
        )
        for shape in ("probabilities", "logits"):
            make = rows(n, shape, dtype, extras=False)
            name, room = f"AUC, {count(n)} {dtype} {shape}", most_bytes(n, dtype)
            yield case(name, make, AUC, others, target, tolerance, most_bytes=room)
    rare = rows(M, dtype="float32", positives=0.01)
    yield case("AUC, 1e6 float32, 1% positives", rare, AUC, peers.AUC, 15, 1e-6)
    yield case("AUC, 1e6, 100 distinct scores", rows(M, "100 distinct"), AUC, peers.AUC, 10)
    yield case("Weighted AUC, 1e6", rows(M), WEIGHTED, peers.WEIGHTED_AUC, 4)
    yield case("ROC curve, 1e6", rows(M), on(vertices), peers.CURVE, 10, answer=peers.curve_area)
    yield case("Average precision, 1e6", rows(M), PRECISION, peers.AVERAGE_PRECISION, 5)
    for n in (200, 10**4, 10**5, M):
        yield bootstrap_case("core", f"Bootstrap AUC, {count(n)} rows", rows(n), n, 100)
    new_seeds = itertools.count()
    seeded = on(lambda d: ends(fr.bootstrap(d.y, d.s, n_resamples=500, rng=next(new_seeds)).auc()))
    name = "Bootstrap AUC, 200 rows, a new seed each call"
    yield bootstrap_case("core", name, rows(200), 200, 100)._replace(ours=seeded)
    for n in (10**5, M):
        name = f"Bootstrap AUC, {count(n)}"
        yield bootstrap_case("core", f"{name}, 1% positives", rows(n, positives=0.01), n, 300)
        yield bootstrap_case("core", f"{name}, 100 distinct", rows(n, "100 distinct"), n, 300)


def inference():
    case = partial(Case, "inference")
    for n in (10**4, M):
        yield bootstrap_case(
            "inference", f"Poisson bootstrap, {count(n)}", rows(n), n, 120, "poisson"
        )
    statistics = {
        "partial AUC": lambda boot: boot.partial_auc(fpr=(0, 0.1)),
        "average precision": lambda boot: boot.average_precision(),
        "TPR at FPR": lambda boot: boot.tpr_at(0.1),
        "EER": lambda boot: boot.eer(),
        "rates at a threshold": lambda boot: boot.point(0.6),
        "Youden's point": lambda boot: boot.youden(),
        "weighted AUC": lambda boot: boot.auc(),
    }

    def reading(statistic, weighted=False):
        def call(d):
            how = {"n_resamples": 200 if len(d.y) >= M else 2000, "rng": 0}
            weights = d.weights if weighted else None
            return statistic(fr.bootstrap(d.y, d.s, sample_weight=weights, **how))

        return on(call)

    own = {"our bootstrap AUC": reading(lambda boot: boot.auc())}
    for n in (200, 2000, 10**4, M):
        for name, statistic in statistics.items():
            ours = reading(statistic, weighted=name == "weighted AUC")
            yield case(f"Bootstrap {name}, {count(n)}", rows(n), ours, own, 1 / 3, None)
    yield case("Analytic interval, 1e6", rows(M), INTERVAL, peers.INTERVAL, 100, 1e-5)
    yield case("Two models compared, 1e6", rows(M), PAIRED, peers.PAIRED_TEST, 100, 1e-4)


def many():
    case = partial(Case, "many")
    for order in "CF":
        make, loop = (
            partial(data.columns, 1000, 5000, order),
            {"scors, looped": peers.scors_columns},
        )
        yield case(
            f"5000 columns of 1000, {order} order", make, on(lambda d: fr.auc_columns(*d)), loop, 10
        )
    yield case("20,000 groups in 1e6 rows", rows(M), GROUPS, peers.GROUPS, 6)
    regroup = {
        "1e6 groups in 4e6 rows": lambda d: np.random.default_rng(0).integers(0, M, len(d.y)),
        "one giant group among small ones": lambda d: np.where(d.weights < 1.4, -1, d.groups),
    }
    for name, groups in regroup.items():

        def make(groups=groups):
            return (d := data.rows(4 * M))._replace(groups=groups(d))

        yield case(name, make, GROUPS, peers.GROUPS)
    for how in ("ovr", "ovo"):
        ours, theirs = (
            on(lambda d, f=f, how=how: f(*d, multi_class=how))
            for f in (fr.roc_auc_score, metrics.roc_auc_score)
        )
        yield case(
            f"10 classes, 1e5 rows, {how}",
            partial(data.classes, 10**5, 10),
            ours,
            {"scikit-learn": theirs},
            25,
        )


def shapes():
    for n in (10**4, M):
        for shape in data.SHAPES:
            name, make = f"AUC, {count(n)}, {shape}", rows(n, shape, extras=False)
            yield Case("shapes", name, make, AUC, peers.FAST_AUC, 1, most_bytes=most_bytes(n))

            def on_random(d, n=n):
                return AUC(data.rows.__wrapped__(n, extras=False))

            yield Case(
                "cliffs", name, make, AUC, {"our time on random scores": on_random}, 1 / 2, None
            )
    for shape in ("saturated", "model outputs"):
        make = rows(M, shape, positives=0.01)
        yield Case("shapes", f"AUC, 1e6, {shape}, 1% positives", make, AUC, peers.FAST_AUC, 1)
    yield Case("shapes", "AUC, 1e6, 10 positives", rows(M, positives=8e-6), AUC, peers.FAST_AUC, 1)
    for n in (10 * M, 100 * M):

        def on_a_tenth(d, n=n):
            return AUC(d._replace(y=d.y[: n // 10], s=d.s[: n // 10]))

        # A turn is a single call here, so five could all fall in one of the machine's slow spells.
        own, how = {"our time on a tenth": on_a_tenth}, {"most_bytes": most_bytes(n), "turns": 25}
        yield Case(
            "growth", f"AUC, {count(n)}", rows(n, extras=False), AUC, own, 1 / 13, None, **how
        )
    for dtype in ("float64", "float32"):
        sort = {"np.sort": on(lambda d: np.sort(d.s))}
        yield Case(
            "growth", f"AUC beside a sort, 1e6 {dtype}", rows(M, dtype=dtype), AUC, sort, None, None
        )


def containers():
    for n in (100, 10**4, M, 10 * M):
        for name, convert in data.CONTAINERS.items():

            def make(n=n, convert=convert):
                return convert(*data.rows(n)[:2])

            ours, theirs = (
                on(lambda d: fr.roc_auc_score(*d)),
                {"scors": on(lambda d: peers.scors_on(*d))},
            )
            yield Case("inputs", f"AUC, {count(n)}, {name}", make, ours, theirs, 1)
            if n == M and name in ("pandas", "pandas nullable", "Polars", "Arrow"):
                own = {"our time on NumPy": lambda d: AUC(data.rows(M))}
                yield Case("frames", f"AUC, 1e6, {name}", make, ours, own, 1 / 1.2)


def _draw(curve):
    figure = Figure()
    curve.plot(figure.subplots())
    figure.savefig(io.BytesIO(), format="png")


def readings():
    calls = {
        "KS and Youden's point": lambda c: c.ks,
        "EER": lambda c: c.eer,
        "partial AUC": lambda c: c.partial_auc(fpr=(0, 0.9)),
        "average precision": lambda c: c.average_precision,
        "TPR at 100 FPRs": lambda c: c.tpr_at(np.linspace(0, 1, 100)),
        "point at a threshold": lambda c: c.point(0.5),
        "closest to the top left": lambda c: c.closest_topleft(),
        "least cost": lambda c: c.min_cost(cost_fn=3),
        "convex hull": lambda c: c.convex_hull(),
        "interval": fr.auc_ci,
    }
    case, building = partial(Case, "readings"), {"building the curve": on(vertices)}
    for name, call in calls.items():
        yield case(
            f"{name}, 1e6",
            rows(M),
            lambda d, f=call: partial(f, fr.roc(d.y, d.s)),
            building,
            1,
            None,
        )
    yield case(
        "binormal fit, 1e6", rows(M), on(lambda d: fr.binormal(d.y, d.s)), building, 1 / 10, None
    )
    yield case(
        "plot to PNG, 1e6", rows(M), lambda d: partial(_draw, fr.roc(d.y, d.s)), {}, None, None
    )


def _accumulate(d, max_bins, batch):
    accumulator = fr.Accumulator(max_bins)
    for start in range(0, len(d.y), batch):
        accumulator.update(d.y[start : start + batch], d.s[start : start + batch])
    return accumulator.roc().auc


def _numpy_least_squares(d):
    fpr, tpr, _ = metrics.roc_curve(d.y, d.s, drop_intermediate=False)
    inside = (fpr * tpr > 0) & (fpr < 1) & (tpr < 1)
    return 1 / np.polyfit(special.ndtri(tpr[inside]), special.ndtri(fpr[inside]), 1)[0]


def _folds(d):
    return np.arange(len(d.y)) // 2 % 5


def _looped_folds(auc):
    def call(d):
        folds = _folds(d)
        return np.mean([auc(d.y[folds == k], d.s[folds == k]) for k in range(5)])

    return call


def _numpy_counts(d):
    order = np.argsort(-d.s)
    tp, fp = np.cumsum(d.groups[order]), np.cumsum(d.y[order])
    return np.trapezoid(np.append(0, tp), np.append(0, fp)) / tp[-1] / fp[-1]


def _looped_bootstrap(statistic):
    """50 resamples, the usual way."""

    def call(d):
        rng = np.random.default_rng(0)
        picks = (rng.integers(0, len(d.y), len(d.y)) for _ in range(50))
        return np.quantile([statistic(d.y[i], d.s[i]) for i in picks], [0.025, 0.975], axis=0)

    return on(call)


def resampled_calls():
    def few(d):
        return fr.bootstrap(d.y, d.s, n_resamples=50, rng=0)

    def rates(y, s):
        return np.interp(np.linspace(0, 1, 101), *metrics.roc_curve(y, s)[:2])

    def compared(d):
        return fr.compare(d.y, {"a": d.s, "b": d.other}, method="bootstrap", n_resamples=50)

    areas = {"scors, looped": _looped_bootstrap(scors.roc_auc)}
    calls = {
        "band": (lambda d: few(d).band(), {"scikit-learn, looped": _looped_bootstrap(rates)}),
        "apply": (lambda d: few(d).apply(lambda curve: curve.auc), areas),
        "compare": (compared, areas),
    }
    for n in (100, 10**4, M):
        for name, (ours, others) in calls.items():
            yield Case(
                "calls", f"{name}, 50 resamples, {count(n)}", rows(n), on(ours), others, 1, None
            )
    yield Case("calls", "sample_size", tuple, on(lambda _: fr.sample_size(0.8, 0.85)), {})
    yield Case("calls", "power", tuple, on(lambda _: fr.power(0.8, n_pos=20, n_neg=30)), {})


def _fitted(d):
    x = np.column_stack([d.s, d.other])
    return LogisticRegression().fit(x[:1000], d.y[:1000]), x, d.y


def every_call():
    def drop_in(name):
        return tuple(on(lambda d, m=m: getattr(m, name)(d.y, d.s)) for m in (fr, metrics))

    def means(arrays):
        return [array[np.isfinite(array)].mean() for array in arrays]

    for n in (100, 10**4, M, 10 * M):

        def case(name, ours, others, *args, n=n, **how):
            return Case("calls", f"{name}, {count(n)}", rows(n), ours, others, 1, *args, **how)

        def fastest(table, n=n):
            return {name: call for name, call in table.items() if n <= M or name != "scikit-learn"}

        yield case("weighted AUC", WEIGHTED, fastest(peers.WEIGHTED_AUC))
        yield case("average_precision_score", PRECISION, fastest(peers.AVERAGE_PRECISION))
        yield case("roc", on(vertices), fastest(peers.CURVE), answer=peers.curve_area)
        for name in ("roc_curve", "precision_recall_curve", "det_curve"):
            ours, theirs = drop_in(name)
            yield case(name, ours, {"scikit-learn": theirs}, answer=means)
        ours, theirs = (lambda d, m=m: partial(m.auc, *vertices(d)[:2]) for m in (fr, metrics))
        yield case("auc", ours, {"scikit-learn": theirs})
        ours, theirs = (
            on(lambda d, m=m: m.roc_auc_score(d.y, d.s, max_fpr=0.1)) for m in (fr, metrics)
        )
        yield case("max_fpr", ours, {"scikit-learn": theirs})
        ours = on(lambda d: fr.ROC.from_counts(d.s, d.groups, d.y).auc)
        yield case("from_counts", ours, {"NumPy": on(_numpy_counts)})
        yield case(
            "mann_whitney", on(lambda d: fr.mann_whitney(d.y, d.s).statistic), peers.RANK_TEST
        )
        ours = on(lambda d: fr.binormal(d.y, d.s, method="least_squares").b)
        yield case(
            "binormal, least squares", ours, {"scikit-learn and NumPy": on(_numpy_least_squares)}
        )
        yield case("auc_by", GROUPS, peers.GROUPS)
        ours = on(lambda d: fr.cv_auc(d.y, d.s, _folds(d)).estimate)
        bare = {"scors, with no interval": on(_looped_folds(scors.roc_auc))}
        yield case("cv_auc, beside AUCs alone", ours, bare)._replace(target=None)
        ours = on(lambda d: _accumulate(d, None, max(len(d.y) // 10, 100)))
        yield case("Accumulator", ours, {"scikit-learn": peers.AUC["scikit-learn"]})
        ours, theirs = on(lambda d: fr.auc_columns(*d)), {"scors, looped": peers.scors_columns}
        yield case("auc_columns", ours, theirs)._replace(make=partial(data.columns, n, 3, "C"))
        if n > M:  # the peers take minutes
            continue
        ours = on(lambda d: fr.cv_auc(d.y, d.s, _folds(d)).estimate)
        theirs = on(_looped_folds(lambda y, s: peers.auc_and_interval(y, s)[0]))
        yield case("cv_auc", ours, {"confidenceinterval, looped": theirs}, 1e-5)
        ours = on(lambda d: ends(fr.auc_ci(d.y, d.s, method="delong")))
        yield case("auc_ci", ours, peers.INTERVAL, 1e-5)
        ours = on(lambda d: fr.auc_ci(d.y, d.s, sample_weight=d.weights, cluster=d.groups))
        yield case("auc_ci, weights and clusters", ours, peers.INTERVAL, None)
        yield case("compare", PAIRED, peers.PAIRED_TEST, 1e-4)
        ours = on(lambda d: fr.compare_unpaired((d.y, d.s), (d.y, d.other)))
        yield case("compare_unpaired", ours, peers.PAIRED_TEST, None)
        ours, theirs = (
            lambda d, f=f: partial(f, *_fitted(d))
            for f in (fr.integrations.scorer, metrics.get_scorer("roc_auc"))
        )
        yield case("scorer", ours, {"scikit-learn": theirs})
        theirs = {"scikit-learn": on(lambda d: metrics.roc_auc_score(*d, multi_class="ovr"))}
        ours = on(lambda d: fr.multiclass_auc(*d).estimate)
        yield case("multiclass_auc", ours, theirs)._replace(make=partial(data.classes, n, 4))


CASES = [*core(), *inference(), *many(), *shapes(), *containers(), *readings()]
CASES += [*every_call(), *resampled_calls()]
