"""Slow, obvious twins of the kernels, in exact arithmetic. Nothing here comes from fastroc."""

from fractions import Fraction
from itertools import combinations, pairwise, permutations

import numpy as np
from scipy import optimize, stats


def _rows(y, s, w=None):
    w = [1] * len(y) if w is None else np.asarray(w).tolist()
    rows = zip(np.asarray(y).tolist(), np.asarray(s).tolist(), map(Fraction, w), strict=True)
    return [(bool(label), score, weight) for label, score, weight in rows if weight]


def _beats(a, b):
    return 1 if a > b else Fraction(1, 2) if a == b else 0


def auc(y, s, w=None):
    """The share of pairs that are in order; None without both classes."""
    rows = _rows(y, s, w)
    pairs = [(p, n) for p in rows if p[0] for n in rows if not n[0]]
    if not pairs:
        return None
    return sum(p[2] * n[2] * _beats(p[1], n[1]) for p, n in pairs) / sum(
        p[2] * n[2] for p, n in pairs
    )


def tally(y, s, w=None):
    """Falling thresholds, and the weight of each class at or above each, after the origin."""
    rows = _rows(y, s, w)
    thresholds = sorted({score for _, score, _ in rows}, reverse=True)
    tp, fp = (
        [
            0,
            *(
                sum(wt for label, score, wt in rows if label == side and score >= t)
                for t in thresholds
            ),
        ]
        for side in (True, False)
    )
    return thresholds, tp, fp


def vertices(y, s, w=None):
    _, tp, fp = tally(y, s, w)
    return [(Fraction(x) / fp[-1], Fraction(y) / tp[-1]) for x, y in zip(fp, tp, strict=True)]


def average_precision(y, s, w=None):
    _, tp, fp = tally(y, s, w)
    return sum((tp[i] - tp[i - 1]) * tp[i] / (tp[i] + fp[i]) for i in range(1, len(tp))) / tp[-1]


def mirrored(points):
    """The curve with the roles of the axes swapped: specificity over the miss rate."""
    return [(1 - y, 1 - x) for x, y in reversed(points)]


def _height(start, end, x):
    return start[1] + (end[1] - start[1]) * (x - start[0]) / (end[0] - start[0])


def tpr_at(points, x):
    heights = [_height(p, q, x) for p, q in pairwise(points) if p[0] < x < q[0]]
    return max(heights + [y for fpr, y in points if fpr == x])


def partial_area(points, low, high):
    area = 0
    for p, q in pairwise(points):
        left, right = max(p[0], low), min(q[0], high)
        if left < right:
            area += (right - left) * (_height(p, q, left) + _height(p, q, right)) / 2
    return area


def eer(points):
    p, q = next((p, q) for p, q in pairwise(points) if sum(q) >= 1)
    return p[0] + (q[0] - p[0]) * (1 - sum(p)) / (sum(q) - sum(p))


def best_vertex(points, miss, alarm, power=1):
    losses = [miss * (1 - y) ** power + alarm * x**power for x, y in points]
    return losses.index(min(losses))


def hull(points):
    """The vertices that lie strictly above every chord over them."""

    def is_above(p, q, r):
        return (q[1] - p[1]) * (r[0] - q[0]) > (r[1] - q[1]) * (q[0] - p[0])

    return [
        q
        for i, q in enumerate(points)
        if all(is_above(p, q, r) for p in points[:i] for r in points[i + 1 :])
    ]


def influences(y, s, w=None):
    """Each row's share of its class, times its placement minus the AUC."""
    rows, area = _rows(y, s, w), auc(y, s, w)
    totals = {side: sum(row[2] for row in rows if row[0] == side) for side in (True, False)}
    found = []
    for label, score, weight in rows:
        beaten = sum(o[2] * _beats(score, o[1]) for o in rows if o[0] != label) / totals[not label]
        found.append(weight / totals[label] * ((beaten if label else 1 - beaten) - area))
    return found


def covariance(y, a, b, w=None, cluster=None):
    """Obuchowski's covariance of two AUCs, which is DeLong's where each row is a cluster."""
    ids = list(range(len(y))) if cluster is None else list(cluster)

    def sums(scores, side):
        found = {}
        for label, own, value in zip(y, ids, influences(y, scores, w), strict=True):
            if bool(label) == side:
                found[own] = found.get(own, 0) + value
        return found

    def product(p, q, count):
        return Fraction(count, count - 1) * sum(p[k] * q[k] for k in p.keys() & q.keys())

    a1, a0, b1, b0 = sums(a, True), sums(a, False), sums(b, True), sums(b, False)
    within = product(a1, b1, len(a1)) + product(a0, b0, len(a0))
    return within + product(a1, b0, len(set(ids))) + product(a0, b1, len(set(ids)))


def score_interval(y, s, level=0.95):
    """The default interval of unweighted rows with a variance, by root finding."""
    y = np.asarray(y, bool)
    m, n, area = y.sum(), (~y).sum(), float(auc(y, s))
    own = np.array(influences(y, s), float)
    parts = (own[y] ** 2).sum() * m / (m - 1), (own[~y] ** 2).sum() * n / (n - 1)

    def newcombe(x):
        half = (m + n) / 2 - 1
        return x * (1 - x) * (1 + half * (1 - x) / (2 - x) + half * x / (1 + x)) / (m * n)

    k = 4 * min(m, n) * area * (1 - area)
    c = (k * sum(parts) / newcombe(area) + 4 * (1 + 0.2 * abs(m - n) / (m + n))) / (k + 4)
    df = sum(parts) ** 2 / (parts[0] ** 2 / (m - 1) + parts[1] ** 2 / (n - 1))
    t = stats.t.ppf((1 + level) / 2, df + 10)

    def excess(x):
        return (area - x) ** 2 - t * t * c * newcombe(x)

    return optimize.brentq(excess, 0, area, xtol=1e-15), optimize.brentq(
        excess, area, 1, xtol=1e-15
    )


def class_mean(y, scores, w, one_vs_one, weighted):
    """The multi-class AUC of classes numbered as the columns."""
    present = np.unique(y)
    sizes = {a: w[y == a].sum() for a in present}
    if not one_vs_one:
        aucs = [float(auc(y == a, scores[:, a], w)) for a in present]
        return np.average(aucs, weights=list(sizes.values()) if weighted else None)
    pairs = list(combinations(present, 2))
    aucs = [
        np.mean(
            [float(auc(y == a, scores[:, a], w * np.isin(y, pair))) for a, _ in permutations(pair)]
        )
        for pair in pairs
    ]
    return np.average(aucs, weights=[sizes[a] + sizes[b] for a, b in pairs] if weighted else None)


def ordinal_log_likelihood(pos, neg, a, b, cuts):
    """Of counts in categories from the highest score down, with cuts as probits of the FPR."""
    chances = (np.diff(stats.norm.cdf(z), prepend=0, append=1) for z in (a + b * cuts, cuts))
    return sum((counts * np.log(p)).sum() for counts, p in zip((pos, neg), chances, strict=True))


def ordinal_fit(y, s):
    """a, b and the log-likelihood, by a general optimiser with a cut between all distinct scores."""
    _, tp, fp = (np.array(values, float) for values in tally(y, s))

    def loss(x):
        cuts = x[2] + np.append(0, np.cumsum(np.exp(x[3:])))
        return -ordinal_log_likelihood(np.diff(tp), np.diff(fp), x[0], np.exp(x[1]), cuts)

    start = stats.norm.ppf((tp + fp)[1:-1] / len(y))
    best = optimize.minimize(
        loss, [0.5, 0, start[0], *np.log(np.diff(start))], method="BFGS", tol=1e-9
    )
    return best.x[0], np.exp(best.x[1]), -best.fun


def splitmix(state):
    """The words of the SplitMix64 generator."""
    while True:
        word = state = (state + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            word = (word ^ word >> shift) * factor % 2**64
        yield word
