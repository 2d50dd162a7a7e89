"""Regrouping the blocks of a Dask collection by score range, and reducing each range.

One pass checks the blocks and samples their scores. A second deals each block's rows to ranges of
about equal size. A score that fills a range by itself is reduced in its blocks, and never moves.
"""

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ._engine import ordering, ranges
from ._engine.sample import Sample, kernel_dtype
from ._extras import require
from ._inputs.columns import as_column
from ._inputs.errors import RowError
from ._inputs.rows import read_rows
from ._inputs.shards import Profile, Shard, read_shard
from ._kernels.sweep import unpack_words
from ._types import Array

dask = require("dask", "dask")

RANGE_ROWS = 3_000_000
LEAST_RANGES = 8
SPILL_BYTES = 1 << 26
"""Dask's local schedulers cannot spill, so there more than this goes through temporary files."""

Block = dict[str, Any]
"""One block of each argument, by the argument's name."""


def _is_frame(value: Any) -> bool:
    return hasattr(value, "map_partitions")


def _named(names: Sequence[str], *parts: Any) -> Block:
    return dict(zip(names, parts, strict=True))


def _pieces(name: str, value: Any) -> tuple[list[Any], list[int] | None]:
    """A collection's blocks, and their lengths if known. Other array-likes are one block."""
    if not dask.is_dask_collection(value):
        return [dask.delayed(value, traverse=False)], [len(as_column(value, name).values)]
    if _is_frame(value):
        return value.to_delayed(), None
    if not hasattr(value, "chunks") or value.ndim == 0 or value.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be a Dask array or series of one column")
    lengths = value.chunks[0]
    return value.to_delayed().ravel().tolist(), None if np.isnan(lengths).any() else list(lengths)


def _rows_of(block: Any, start: int, stop: int) -> Any:
    if hasattr(block, "iloc"):
        return block.iloc[start:stop]
    return block[start:stop]


def _cut_alike(pieces: dict[str, tuple[list[Any], list[int] | None]]) -> list[Any]:
    """Blocks that pair by position, cut wherever any argument has a boundary."""
    pending = {
        name: list(map(dask.delayed(len), own)) for name, (own, n) in pieces.items() if n is None
    }
    lengths = {name: n for name, (_, n) in pieces.items()} | dask.compute(pending)[0]
    ends = {name: [0, *accumulate(own)] for name, own in lengths.items()}
    for name, own in ends.items():
        if own[-1] != ends["y_true"][-1]:
            raise ValueError(
                f"y_true and {name} have unequal lengths: {ends['y_true'][-1]} and {own[-1]} rows"
            )
    cuts = {cut for own in ends.values() for cut in own} | set(range(0, own[-1], 4 * RANGE_ROWS))
    blocks = []
    for start, stop in pairwise(sorted(cuts)):
        parts = []
        for name, own in ends.items():
            i = int(np.searchsorted(own, start, "right")) - 1
            parts.append(dask.delayed(_rows_of)(pieces[name][0][i], start - own[i], stop - own[i]))
        blocks.append(dask.delayed(partial(_named, list(pieces)))(*parts))
    return blocks


def _zipped(given: dict[str, Any]) -> list[Any] | None:
    """The blocks as they stand, if they may already pair."""
    first, *others = values = list(given.values())
    if all(map(_is_frame, values)) and len({value.npartitions for value in values}) == 1:
        # One expression, so that columns of a shuffled frame come from the same shuffle.
        how = {"meta": ("block", object), "enforce_metadata": False, "transform_divisions": False}
        return list(first.map_partitions(partial(_named, list(given)), *others, **how).to_delayed())
    if not all(map(dask.is_dask_collection, values)):
        return None
    pieces = [_pieces(name, value) for name, value in given.items()]
    known = {tuple(lengths) for _, lengths in pieces if lengths is not None}
    if len(known) > 1 or len({len(own) for own, _ in pieces}) > 1:
        return None
    named = dask.delayed(partial(_named, list(given)))
    return [named(*parts) for parts in zip(*(own for own, _ in pieces), strict=True)]


def _read(block: Block, nan_policy: str) -> Shard:
    columns = {name: as_column(block[name], name) for name in ("y_true", "y_score")}
    how = {"sample_weight": block.get("sample_weight"), "nan_policy": nan_policy}
    return read_shard(read_rows(columns, workers=1, allow_empty=True, **how))


@dataclass(frozen=True)
class _Report:
    length: int  # -1 if the arguments' blocks differ in length
    error: RowError | None = None
    n_rows: int = 0
    profile: Profile = field(default_factory=Profile)
    places: tuple[int, ...] = ()
    scores: Any = ()


def _inspect(block: Block, nan_policy: str) -> _Report:
    if len(lengths := set(map(len, block.values()))) > 1:
        return _Report(-1)
    try:
        shard = _read(block, nan_policy)
    except RowError as error:
        return _Report(lengths.pop(), error)
    n = len(shard.rows)
    scores = shard.scores[ranges.scattered_rows(n, min(max(n // 1024, 8), 2048))]
    return _Report(lengths.pop(), None, n, shard.profile, shard.places, scores)


class Survey(NamedTuple):
    blocks: list[Any]
    nan_policy: str
    profile: Profile
    n_rows: int
    edges: Array


def survey(given: dict[str, Any], nan_policy: str) -> Survey:
    """Check every row of the arguments, and choose the ranges."""
    inspect = dask.delayed(partial(_inspect, nan_policy=nan_policy))
    blocks = _zipped(given)
    reports = () if blocks is None else dask.compute(*map(inspect, blocks))
    if blocks is None or any(report.length < 0 for report in reports):
        blocks = _cut_alike({name: _pieces(name, value) for name, value in given.items()})
        reports = dask.compute(*map(inspect, blocks))
    profile, before = Profile(), 0
    for report in reports:
        if report.error is not None:
            raise report.error.move(before + report.error.row)
        profile = profile.join(report.profile, tuple(before + place for place in report.places))
        before += report.length
    if profile.dtype is None:
        raise ValueError(
            "there are no rows: y_true and y_score are empty, missing or of zero weight"
        )
    blocks = [block for block, report in zip(blocks, reports, strict=True) if report.n_rows]
    reports = [report for report in reports if report.n_rows]
    n_rows, dtype = sum(report.n_rows for report in reports), kernel_dtype(profile.dtype)
    keys = ranges.keys_of(np.concatenate([report.scores.astype(dtype) for report in reports]))
    sizes = np.array([len(report.scores) for report in reports])
    order = keys.argsort()
    rows_above = np.repeat([report.n_rows for report in reports] / sizes, sizes)[order].cumsum()
    n_ranges = max(-(-n_rows // RANGE_ROWS), min(len(blocks), LEAST_RANGES))
    even = keys[order][rows_above.searchsorted(np.arange(n_ranges) * n_rows / n_ranges)]
    return Survey(blocks, nan_policy, profile, n_rows, ranges.quantile_edges(even, n_ranges))


@dataclass(frozen=True)
class _Plan:
    nan_policy: str
    pos_label: Any
    dtype: np.dtype[Any]
    edges: Array
    reduce: Callable[[Sample, tuple[int, ...]], Any]
    join_ties: Callable[[list[Any]], Any]
    folder: Path | None

    def _sample(self, part: int, pieces: Sequence[Sequence[Array]]) -> Sample:
        ends = [0, *accumulate(len(words) for words, _ in pieces)]
        scores, positive = np.empty(ends[-1], self.dtype), np.empty(ends[-1], bool)
        below_zero = bool(part < len(self.edges) and self.edges[part] <= 0)
        for (words, _), (start, stop) in zip(pieces, pairwise(ends), strict=True):
            unpack_words(words, below_zero, scores[start:stop], positive[start:stop])
        weights = np.concatenate([loads for _, loads in pieces]).view(np.float64)
        return Sample(positive, scores, True, weights if len(weights) else None, workers=1)

    def split(self, number: int, block: Block) -> list[Any]:
        """For each range: the block's rows in it, or where they are stored, or their result."""
        sample = _read(block, self.nan_policy).sample(self.pos_label)
        sample = replace(sample, scores=sample.scores.astype(self.dtype, copy=False))
        chunk_rows, pieces = min(len(sample), 1 << 20), []
        dealt = ordering.deal(
            sample, sample.loads.view(np.int64), ranges.index_ranges(self.edges), chunk_rows
        )
        ends = dealt.ends + np.arange(len(dealt.ends))[:, None] * chunk_rows
        with contextlib.ExitStack() as stack:
            file = self.folder and stack.enter_context((self.folder / str(number)).open("wb"))
            for part, is_tie in enumerate(ranges.single_key_parts(self.edges)):
                spans = [
                    slice(*own) for own in ends[:, part : part + 2].tolist() if own[0] < own[1]
                ]
                arrays = [[own[span] for span in spans] for own in (dealt.words, dealt.loads)]
                piece: Any = None
                if spans and is_tie:
                    piece = self.reduce(
                        self._sample(part, list(zip(*arrays, strict=True))), (part, number)
                    )
                elif spans and file:
                    piece = number, file.tell(), *(sum(map(len, own)) for own in arrays)
                    file.writelines([*arrays[0], *arrays[1]])
                elif spans:
                    piece = tuple(map(np.concatenate, arrays))
                pieces.append(piece)
        return pieces

    def _stored(self, number: int, offset: int, n_words: int, n_loads: int) -> tuple[Array, Array]:
        assert self.folder is not None
        with (self.folder / str(number)).open("rb") as file:
            file.seek(offset)
            words = np.fromfile(file, ordering.word_type(self.dtype), n_words)
            return words, np.fromfile(file, np.int64, n_loads)

    def gather(self, part: int, *pieces: Any) -> Any:
        """The result of one range; None if it has no rows."""
        found = [piece for piece in pieces if piece is not None]
        if not found:
            return None
        if ranges.single_key_parts(self.edges)[part]:
            return self.join_ties(found)
        if self.folder is not None:
            found = [self._stored(*piece) for piece in found]
        return self.reduce(self._sample(part, found), (part,))


@contextlib.contextmanager
def _spill_folder(n_bytes: int) -> Iterator[Path | None]:
    scheduler = dask.base.get_scheduler()
    is_local = scheduler is None or getattr(scheduler, "__module__", "").startswith(
        ("dask.", "functools")
    )
    if not is_local or n_bytes <= SPILL_BYTES:
        yield None
        return
    parent = dask.config.get("temporary-directory", None)
    with tempfile.TemporaryDirectory(
        prefix="fastroc-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


def reduce_ranges(
    found: Survey,
    pos_label: Any,
    reduce: Callable[[Sample, tuple[int, ...]], Any],
    join_ties: Callable[[list[Any]], Any],
) -> list[Any]:
    """`reduce` of each range that has rows, from the highest scores down.

    It also gets a key that no other call gets. `join_ties` joins results for rows of one score.
    """
    assert found.profile.dtype is not None
    dtype, parts = kernel_dtype(found.profile.dtype), range(len(found.edges) + 1)
    with _spill_folder(found.n_rows * (dtype.itemsize + 8 * found.profile.weighted)) as folder:
        plan = _Plan(found.nan_policy, pos_label, dtype, found.edges, reduce, join_ties, folder)
        split, gather = dask.delayed(plan.split), dask.delayed(plan.gather)
        pieces = [split(number, block) for number, block in enumerate(found.blocks)]
        if folder is not None:
            pieces = dask.compute(*pieces)  # only places in files, and results
            tasks = [
                dask.delayed(partial(plan.gather, part, *(own[part] for own in pieces)))()
                for part in parts
            ]
        else:
            tasks = [gather(part, *(own[part] for own in pieces)) for part in parts]
        return [result for result in dask.compute(*tasks) if result is not None]
