import itertools
from collections import Counter

import numpy as np
import pytest
import reference
from conftest import sorting_routes
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from strategies import D, close, samples

import fastroc as fr
from fastroc import _progress
from fastroc._engine import schemes
from fastroc._engine.resampler import Resampler
from fastroc._kernels import draws
from fastroc._kernels.distributions import quantiles
from fastroc._kernels.jit import kernel

pytestmark = pytest.mark.filterwarnings("ignore:.*resamples have only one class")
RESAMPLINGS = ["stratified", "ordinary", "poisson"]


@pytest.fixture(params=["many lanes", "one lane"])
def lanes(request, monkeypatch):
    """Resamples are drawn as a small sample's are, or as a large one's."""
    monkeypatch.setattr(schemes, "SHEET_UNITS", 0 if request.param == "one lane" else 10**4)


def drawn_counts(y, s, **how):
    """How often each row is in each resample, for distinct scores."""
    boot = fr.bootstrap(y, s, rng=0, **how)
    tallies = boot._replicates.resampler.tallies(boot._replicates.seeds)
    by_rank = [np.diff(tp + fp) for tp, fp in tallies]
    return np.array(by_rank)[:, stats.rankdata(-np.asarray(s)).astype(int) - 1].astype(int)


@pytest.mark.parametrize(
    ("resampling", "size"), [("stratified", 3), ("stratified", 5), ("ordinary", 6)]
)
def test_small_resamples_are_exactly_multinomial(lanes, resampling, size):
    n = size if resampling == "ordinary" else size + 2
    counts = drawn_counts(
        np.arange(n) < n - 2, np.arange(n), n_resamples=30_000, resampling=resampling
    )
    seen = Counter(map(tuple, counts[:, :size]))
    outcomes = [c for c in itertools.product(range(size + 1), repeat=size) if sum(c) == size]
    expected = stats.multinomial.pmf(outcomes, size, [1 / size] * size) * 30_000
    assert seen.keys() <= set(outcomes)
    assert stats.chisquare([seen[c] for c in outcomes], expected).pvalue > 1e-3


@pytest.mark.parametrize("resampling", RESAMPLINGS)
def test_large_resamples_have_the_right_counts(lanes, resampling):
    y = np.arange(3001) < 1002
    counts = drawn_counts(y, np.arange(3001), n_resamples=1500, resampling=resampling)
    assert (np.ptp(counts[:, y].sum(axis=1)) == 0) == (resampling == "stratified")
    assert (np.ptp(counts.sum(axis=1)) == 0) == (resampling != "poisson")
    assert np.abs(counts.mean(axis=0) - 1).max() < 5 / 1500**0.5
    # Sums of four show any dependence between neighbours, and reach the counts past the limits.
    sums = counts[:, 2:1002].reshape(-1, 4).sum(axis=1)
    size = 1002 if resampling == "stratified" else 3001
    law = stats.poisson(4) if resampling == "poisson" else stats.binom(size, 4 / size)
    expected = np.append(law.pmf(range(14)), law.sf(13)) * len(sums)
    assert stats.chisquare(np.bincount(sums.clip(0, 14)), expected).pvalue > 1e-3


@pytest.mark.parametrize("mean", [0.5, 0.83, 1 - 2**-9, 1.0])
def test_the_limits_and_cutoffs_hold_the_poisson_law(mean):
    law = schemes.poisson_law(mean)
    cutoffs, limits = law[: draws.N_CUTOFFS], law[draws.N_CUTOFFS :]
    words = [b - a for a, b in itertools.pairwise([-(2**63) - 1, *cutoffs, 2**63 - 1])]
    chances = np.array(words, float) / 2**64 * (255 - limits[-1]) / 256
    chances[: len(limits)] += np.diff(limits, prepend=-1) / 256
    assert chances == close(stats.poisson.pmf(range(len(chances)), mean), 1e-15)


def drawn_by_the_twin(scheme, seed):
    """The counts of a Poisson scheme with one stratum of one block, a byte and a word at a time."""
    cutoffs, limits = np.split(scheme.laws[0], [draws.N_CUTOFFS])
    start = next(reference.splitmix(seed // scheme.lanes - draws.STEP))
    words, size = reference.splitmix(start), scheme.sizes[0] * scheme.lanes
    octets = b"".join(next(words).to_bytes(8, "little") for _ in range(size // 8))
    counts = [int((byte > limits).sum()) for byte in octets]
    waiting = [
        [i for i in range(first, min(first + 64, size)) if counts[i] == len(limits)]
        for first in range(0, size, 64)
    ]
    for unit in itertools.chain(*itertools.zip_longest(*waiting)):
        if unit is not None:
            counts[unit] = int((cutoffs < np.uint64(next(words)).view(np.int64)).sum())
    return counts[seed % scheme.lanes :: scheme.lanes]


@given(st.integers(0, 2**62), st.integers(1, 8), st.sampled_from([1.0, 3.0]))
def test_poisson_counts_match_the_twin(lanes, seed, eighths, mean):
    size, tp = 8 * eighths, np.arange(8.0 * eighths + 1)
    plain = Resampler.of_counts(tp, 0 * tp, "poisson", 1)
    scheme = plain.draws._replace(laws=np.array([schemes.poisson_law(mean)] * 2))
    *_, (drawn, _) = plain._replace(draws=scheme).tallies(
        range(seed - seed % scheme.lanes, seed + 1)
    )
    found = np.diff(drawn)
    assert len(found) == size
    assert found.tolist() == drawn_by_the_twin(scheme, seed)


def test_uniform_draws_are_fair_where_many_are_rejected():
    size, n, pool = 3 * 2**26, 200_000, np.zeros(100_000, np.uint64)
    add, counts = kernel(draws._add_draws), np.zeros(size, np.uint8)
    add(np.uint64(1), n, np.uint64(size), np.uint64(0), pool, counts)
    assert counts.sum() == n
    # Without rejection, one unit in three would have 22 of the 32-bit values, and the others 21.
    assert stats.chisquare(np.bincount(pool.view(np.uint32) % 3)).pvalue > 1e-3


def test_the_distribution_is_that_of_a_naive_bootstrap(lanes, sample, rng):
    y, s = sample
    pos, neg = (rng.choice(own, (4000, len(own))) for own in (s[y], s[~y]))
    naive = stats.mannwhitneyu(pos, neg, axis=1).statistic / (40 * 80)
    assert (
        stats.ks_2samp(fr.bootstrap(y, s, n_resamples=4000, rng=1).auc().distribution, naive).pvalue
        > 0.01
    )


@given(
    st.lists(st.integers(-3, 40) | st.sampled_from([-np.inf, np.inf]), min_size=2, max_size=80),
    st.floats(0, 1),
)
def test_quantiles_match_a_sort(values, level):
    values, last = np.array(values, float), len(values) - 1
    ordered, space = np.sort(values), np.empty(last + 1)
    for place in range(last + 1):
        found = quantiles(values, float(place), float(last - place), space)
        assert found == (ordered[place], ordered[last - place])
    assert np.isnan(quantiles(values, np.nan, 0.0, space)[0])
    values = values.clip(-9, 99)
    assert quantiles(values, level * last, 0.0, space)[0] == close(np.quantile(values, level))


@pytest.mark.parametrize("method", ["bca", "normal"])
@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_the_unit_of_a_statistic_does_not_matter(sample, unit, method):
    boot = fr.bootstrap(*sample, n_resamples=200, rng=0)
    plain, scaled = (boot.apply(lambda c, k=k: k * c.auc, method=method) for k in (1, unit))
    assert [scaled.low / unit, scaled.high / unit] == close([plain.low, plain.high])


def readings(subject):
    best = subject.min_cost(cost_fn=2, prevalence=0.4)
    return [
        *(
            subject.partial_auc(fpr=(0.1, 0.6), standardized=True),
            subject.partial_auc(tpr=(0.5, 1)),
        ),
        *(subject.tpr_at(0.25), subject.fpr_at(0.5), subject.point(1).tpr, subject.point(1).fpr),
        *(subject.youden().tpr, subject.closest_topleft().fpr, best.tpr, best.expected_cost),
    ]


@pytest.mark.parametrize("resampling", RESAMPLINGS)
@sorting_routes
@settings(max_examples=10)
@given(samples(), st.booleans())
def test_every_statistic_sees_the_same_resamples(route, lanes, resampling, drawn, clustered):
    y, s, w = drawn
    how = {"sample_weight": w, "cluster": np.arange(len(y)) // 2 if clustered else None}
    boot = fr.bootstrap(
        y, s.clip(-1e300, 1e300), n_resamples=25, rng=0, resampling=resampling, **how
    )
    compiled = [boot.auc(), boot.average_precision(), boot.eer(), *readings(boot)]
    slow = boot.apply(lambda c: [c.auc, c.average_precision, c.eer, *readings(c)])
    assert np.column_stack([own.distribution for own in compiled]) == close(slow.distribution)
    assert [own.estimate for own in compiled] == close(slow.estimate)
    assert len(slow.distribution) == 25 - boot.n_one_class == 25 - compiled[0].n_one_class
    thresholds = boot.apply(lambda c: c.youden().threshold).distribution
    assert np.array_equal(boot.youden().threshold.distribution, thresholds)


@pytest.mark.parametrize("weighted", [False, True])
def test_resampled_aucs_and_out_of_bag_rates_match_the_twin(lanes, rng, weighted):
    y = np.arange(30) % 2 == 0
    s, w = rng.normal(size=30) + y, rng.integers(1, 5, 30) if weighted else np.ones(30, int)
    how = {"n_resamples": 20, "sample_weight": w if weighted else None}
    weights, boot = drawn_counts(y, s, **how), fr.bootstrap(y, s, rng=0, **how)
    assert boot.auc().distribution == close([reference.auc(y, s, own) for own in weights])
    best = boot.youden()
    for found, side in ((best.oob_tpr, y), (best.oob_fpr, ~y)):
        each = zip(weights, best.threshold.distribution, strict=True)
        assert found.distribution == close(
            [np.average(s >= t, weights=w * side * (own == 0)) for own, t in each]
        )


@pytest.mark.parametrize("clustered", [False, True])
def test_resamples_longer_than_the_kernels_blocks(rng, clustered):
    n = 9001
    y, w = np.arange(n) % 2 == 0, rng.random(n)
    s, how = rng.normal(size=n) + y, {"cluster": np.arange(n) if clustered else None}
    counts = drawn_counts(y, s, n_resamples=60, **how)
    assert set(counts[:, y].sum(axis=1)) == {4501}
    assert counts.mean(axis=0).min() > 0.4
    assert np.var(counts) == close(1, 0.02)
    found = fr.bootstrap(y, s, n_resamples=60, rng=0, sample_weight=w, **how).auc().distribution
    assert found == close([fr.roc_auc_score(y, s, sample_weight=w * own) for own in counts])


def test_whole_clusters_are_drawn():
    counts = drawn_counts(
        np.arange(30) % 3 == 0, np.arange(30), n_resamples=200, cluster=np.arange(30) // 3
    )
    assert np.array_equal(counts, np.repeat(counts[:, ::3], 3, axis=1))
    assert set(counts.sum(axis=1)) == {30}
    assert counts.std() > 0.8


@pytest.mark.parametrize("method", ["BCa", "percentile", "basic"])
def test_the_intervals_are_scipys(sample, method):
    y, s = sample
    boot = fr.bootstrap(y, s, rng=0)
    found = boot.auc(method=method.lower())
    theirs = stats.bootstrap(
        (s[y], s[~y]),
        lambda pos, neg: fr.roc_auc_score(
            np.arange(len(pos) + len(neg)) < len(pos), np.append(pos, neg)
        ),
        n_resamples=0,
        method=method,
        vectorized=False,
        bootstrap_result=type("Earlier", (), {"bootstrap_distribution": found.distribution}),
    )
    expected = [*theirs.confidence_interval, theirs.standard_error]
    assert [found.low, found.high, found.standard_error] == close(expected, 1e-9)
    for other in (
        boot.apply(lambda c: c.auc, method=method.lower()),
        fr.bootstrap(y, s, rng=0, sample_weight=np.ones(120)).auc(method=method.lower()),
    ):
        assert [other.low, other.high] == close(expected[:2], 1e-9)
    normal = boot.auc(method="normal")
    assert normal.high - normal.estimate == close(stats.norm.ppf(0.975) * theirs.standard_error)


@sorting_routes
def test_seeds(route, lanes, sample):
    def values(**how):
        return fr.bootstrap(*sample, n_resamples=500, **how).auc().distribution

    assert np.array_equal(values(rng=1, workers=1), values(rng=np.random.default_rng(1), workers=4))
    for lag in (-1, 0, 1):
        assert abs(np.corrcoef(values(rng=1), np.roll(values(rng=2), lag))[0, 1]) < 0.15


def test_a_perfect_sample_keeps_a_width():
    y, s = np.arange(20) >= 10, np.arange(20)
    boot = fr.bootstrap(y, s, rng=0)
    assert (boot.auc().low, boot.auc().high) == (fr.auc_ci(y, s).low, 1)
    assert boot.auc().method.startswith("score")
    wilson = stats.binomtest(10, 10).proportion_ci(method="wilson").low
    assert (boot.tpr_at(0.1).low, boot.point(10).tpr.low, 1 - boot.youden().fpr.high) == close(
        [wilson] * 3
    )
    for found in (
        boot.eer(),
        boot.average_precision(),
        boot.partial_auc(fpr=(0, 0.2), standardized=True),
        boot.youden().youden_index,
    ):
        assert found.high - found.low > 0.1
    assert boot.band().low[50] < 0.8


def test_one_class_resamples_are_counted_and_reported():
    boot = fr.bootstrap([0] * 8 + [1] * 2, [*range(9), 4], resampling="ordinary", rng=0)
    with pytest.warns(
        RuntimeWarning, match=f"{boot.n_one_class} of 2000 resamples have only one class"
    ):
        found = boot.auc()
    assert boot.n_one_class == pytest.approx(2000 * 0.8**10, rel=0.2)
    assert f"n_one_class={boot.n_one_class}" in repr(found)


def test_the_simultaneous_band_holds_the_true_curve(rng):
    y, held = np.arange(200) < 100, []
    for seed in range(300):
        band = fr.bootstrap(y, rng.normal(size=200) + y, n_resamples=200, rng=seed).band()
        truth = stats.norm.cdf(1 + stats.norm.ppf(band.fpr))
        held.append(np.all((band.low <= truth) & (truth <= band.high)))
    assert 0.92 <= np.mean(held) <= 0.99


def test_paired_resamples(sample, rng):
    y, s = sample
    models = {"a": s, "b": s + rng.normal(size=120) / 2}
    found = fr.compare(y, models, method="bootstrap", rng=0)
    assert found.covariance == pytest.approx(fr.compare(y, models).covariance, rel=0.15)
    by_name = fr.compare(
        y, models, method="bootstrap", rng=0, n_resamples=100, statistic="tpr_at", fpr=0.2
    )
    by_call = fr.compare(
        y, models, method="bootstrap", rng=0, n_resamples=100, statistic=lambda c: c.tpr_at(0.2)
    )
    assert by_name.pairs == by_call.pairs


def test_too_many_resamples_are_refused():
    with pytest.raises(ValueError, match="n_resamples must be at most"):
        fr.bootstrap(*D, n_resamples=10**12)
    with pytest.raises(ValueError, match="would not fit in memory"):
        fr.bootstrap(*D, n_resamples=10**6).tpr_at(np.linspace(0, 1, 1000))


def test_progress(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "PATIENCE_SECONDS", -1)
    for progress, terminal, shown in (
        (None, False, False),
        (None, True, True),
        (False, True, False),
        (True, False, True),
    ):
        monkeypatch.setattr("sys.stderr.isatty", lambda terminal=terminal: terminal)
        fr.bootstrap(*D, progress=progress).eer()
        assert ("2000" in capsys.readouterr().err) == shown
