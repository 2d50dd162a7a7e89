"""Scores as integers.

A *key* is an int64 that falls as the score rises, so sorted keys run from the highest threshold
down. A *word* is a key shifted left by one, with the low bit set for a negative row. The shift
drops the key's sign, so words compare only with words whose keys have the same sign.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from .jit import In, Out, by_type, i64, inlined, kernel, u64

_TOP_BIT = -(2**63)
LARGEST_KEY = 2**63 - 1


@inlined
def _signed_key(size: Any, sign: Any) -> Any:
    """size - 1 for a negative float, else -size - 1, without a branch. Both zeros give -1."""
    return (size ^ ~sign) + sign


def _float64_key(score: Any) -> Any:
    bits = np.float64(score).view(np.int64)
    return _signed_key(bits & 0x7FFFFFFFFFFFFFFF, bits >> 63)


def _float32_key(score: Any) -> Any:
    bits = i64(np.float32(score).view(np.int32))
    return _signed_key(bits & 0x7FFFFFFF, bits >> 63)


@by_type
def key_of(score: Any) -> Callable[..., Any]:
    """The key of a score. Keys of 32-bit scores fit in 32 bits."""
    if isinstance(score, types.Float):
        return _float64_key if score.bitwidth == 64 else _float32_key
    if score == types.uint64:
        return lambda score: ~i64(score) ^ _TOP_BIT
    if score == types.uint32:
        return lambda score: 2**31 - 1 - i64(score)
    return lambda score: ~i64(score)


def _float64_score(key: Any, like: Any) -> Any:
    size = i64(abs(key + 1)).view(np.float64)
    return size if key < 0 else -size


def _float32_score(key: Any, like: Any) -> Any:
    size = np.int32(abs(key + 1)).view(np.float32)
    return size if key < 0 else -size


@by_type
def score_of(key: Any, like: Any) -> Callable[..., Any]:
    """The score of a key, for scores of the dtype of the array `like`."""
    if isinstance(like.dtype, types.Float):
        return _float64_score if like.dtype.bitwidth == 64 else _float32_score
    if like.dtype == types.uint64:
        return lambda key, like: u64(~(key ^ _TOP_BIT))
    if like.dtype == types.uint32:
        return lambda key, like: 2**31 - 1 - key
    return lambda key, like: ~key


@inlined
def has_nan(scores: In) -> bool:
    found = False
    for i in range(len(scores)):
        found |= scores[i] != scores[i]
    return found


@inlined
def word_of(key: int, positive: bool) -> Any:
    return u64(key << 1) | u64(not positive)


@inlined
def key_in(word: Any, below_zero: bool, words: In) -> Any:
    """The key of a word taken from `words`, given the sign that the word dropped."""
    return i64(u64(word) >> u64(1)) | (-1 << (8 * words.itemsize - 1) if below_zero else 0)


@kernel
def fill_keys(scores: In, keys: Out) -> None:
    for i in range(len(scores)):
        keys[i] = key_of(scores[i])


@kernel
def fill_scores(keys: In, scores: Out) -> None:
    for i in range(len(keys)):
        scores[i] = score_of(keys[i], scores)
