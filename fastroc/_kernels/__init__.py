"""Numba code: arrays in, arrays filled. Nothing here knows of labels, frames or results."""
