"""Choosing some of the vertices of a curve, which is given as in `readings`."""

from .jit import In, Out, inlined, kernel, u64
from .readings import AVERAGE_PRECISION, FIRST_VERTEX, unit_scale


@kernel
def find_hull(tp: In, fp: In, slack: float, kept: Out) -> int:
    """Fill `kept` with the vertices of the upper convex hull, and return their number."""
    last, candidates = len(tp) - 1, 1
    kept[0] = 0
    for i in range(1, last):
        kept[candidates] = i
        candidates += (tp[i] > tp[i - 1]) & (fp[i + 1] > fp[i])
    kept[candidates] = last
    x_scale, y_scale = unit_scale(fp[-1]), unit_scale(tp[-1])
    size = 1
    for candidate in range(1, candidates + 1):
        c = kept[candidate]
        while size > 1:
            a, b = kept[size - 2], kept[size - 1]
            steep = ((tp[b] - tp[a]) * y_scale) * ((fp[c] - fp[b]) * x_scale)
            flat = ((tp[c] - tp[b]) * y_scale) * ((fp[b] - fp[a]) * x_scale)
            if steep > flat * (1 + slack):
                break
            size -= 1
        kept[size] = c
        size += 1
    return size


@inlined
def _stride_from(value: float, total: float) -> float:
    return value + min(0.001 * total, 0.03 * min(value, total - value))


@kernel
def find_outline(tp: In, fp: In, kept: Out) -> int:
    """Keep both ends, and each vertex after which the curve is over a stride from the last kept."""
    kept[0], size, tp_limit, fp_limit = 0, 1, 0.0, 0.0
    for i in range(1, len(tp) - 1):
        if (tp[i + 1] > tp_limit) | (fp[i + 1] > fp_limit):
            tp_limit, fp_limit = _stride_from(tp[i], tp[-1]), _stride_from(fp[i], fp[-1])
            kept[size] = i
            size += 1
    kept[size] = len(tp) - 1
    return size + 1


@kernel
def find_corners(tp: In, fp: In, kind: int, kept: Out) -> int:
    """Keep both ends, and the vertices that this kind of reading needs under any weights."""
    kept[0], size = 0, 1
    for i in range(1, len(tp) - 1):
        kept[u64(size)] = i
        if kind == AVERAGE_PRECISION:
            size += tp[i] != tp[i - 1]
        elif kind > FIRST_VERTEX:
            size += (tp[i] != tp[i - 1]) & (fp[i + 1] != fp[i])
        else:
            size += (tp[i + 1] != tp[i - 1]) & (fp[i + 1] != fp[i - 1])
    kept[size] = len(tp) - 1
    return size + 1


@kernel
def find_bends(tp: In, fp: In, kept: Out) -> int:
    size = 0
    for i in range(len(tp)):
        kept[u64(size)] = i
        if 1 < i < len(tp) - 1:
            pos_changes = tp[i + 1] - tp[i] != tp[i] - tp[i - 1]
            size += pos_changes | (fp[i + 1] - fp[i] != fp[i] - fp[i - 1])
        else:
            size += 1
    return size


@kernel
def find_rises(tp: In, fp: In, kept: Out) -> int:
    """Keep the origin, and each vertex that differs from the one before."""
    kept[0], size = 0, 1
    for i in range(1, len(tp)):
        kept[u64(size)] = i
        size += (tp[i] != tp[i - 1]) | (fp[i] != fp[i - 1])
    return size
