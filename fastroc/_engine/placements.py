"""Each row's influence on an AUC, written to the row's slot."""

from .._kernels import sweep
from .._types import Array
from . import areas
from .ordering import Ordering, order
from .sample import Sample
from .tally import tally_auc, tally_ordered


def order_slots(sample: Sample, slots: Array, weights: Array) -> tuple[Ordering, Array]:
    """The rows sorted with their slots as loads, and the weights by slot, if any, in that order."""
    ordered = order(sample, slots)
    return ordered, weights.take(ordered.loads) if len(weights) else weights


def write_influence(
    ordered: Ordering, weights: Array, tp: Array, fp: Array, auc: float, influence: Array
) -> None:
    """Write each row's influence on the AUC to its slot, given what `order_slots` gave."""
    parts, slots = ordered.parts(weights), ordered.loads
    ordered.each_run(lambda *run: sweep.place_parts(parts, *run, slots, tp, fp, auc, influence))


def place(sample: Sample, slots: Array, weights: Array, influence: Array) -> float:
    """`write_influence` for an unsorted sample. Returns its AUC."""
    ordered, weights = order_slots(sample, slots, weights)
    _, tp, fp = tally_ordered(ordered, weights, None)
    auc = tally_auc(tp, fp, True) if len(weights) else areas.ratio(*areas.pairs_of(ordered))
    write_influence(ordered, weights, tp, fp, auc, influence)
    return auc
