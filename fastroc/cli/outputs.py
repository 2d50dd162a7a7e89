"""Output files, which appear whole or not at all and never replace an input."""

import argparse
import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .._extras import require

if TYPE_CHECKING:
    from .analysis import Analysis


def _is_input(target: Path, names: list[str]) -> bool:
    for name in names:
        with contextlib.suppress(OSError, ValueError):
            known = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
            if os.path.samestat(known, target.stat()):
                return True
    return False


@contextlib.contextmanager
def staged(args: argparse.Namespace) -> Iterator[dict[str, Path]]:
    """A temporary path for each output option, moved into place if nothing goes wrong."""
    given = {option: getattr(args, option) for option in ("plot", "curve")}
    targets = {option: path.resolve() for option, path in given.items() if path is not None}
    if len(set(targets.values())) < len(targets):
        raise ValueError("--plot and --curve name the same file")
    with contextlib.ExitStack() as stack:
        drafts = {}
        for option, target in targets.items():
            if _is_input(target, args.files):
                raise ValueError(f"--{option} {given[option]} would replace an input file")
            if target.exists() and not target.is_file():
                raise ValueError(f"--{option} {given[option]} is not a regular file")
            try:
                folder = stack.enter_context(
                    tempfile.TemporaryDirectory(prefix=".fastroc-", dir=target.parent)
                )
            except OSError as error:
                raise ValueError(f"cannot write {given[option]}: {error.strerror}") from None
            drafts[option] = Path(folder, given[option].name)
        yield drafts
        for option, draft in drafts.items():
            draft.replace(targets[option])


def write_plot(found: "Analysis", path: Path) -> None:
    from ..plots import plot_curves

    figure = require("matplotlib.figure", "cli").Figure(figsize=(5.5, 5), layout="constrained")
    ranked = dict(sorted(found.curves.items(), key=lambda item: -item[1].auc))
    plot_curves(ranked, figure.subplots(), points=found.best)
    figure.savefig(path, dpi=150)


def _inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") or text[:1] in "\t\r" else text


def write_curves(found: "Analysis", path: Path) -> None:
    arrow, csv = require("pyarrow", "cli"), require("pyarrow.csv", "cli")
    with path.open("wb") as file:
        file.write(b"model,threshold,fpr,tpr\n")
        for name, curve in found.curves.items():
            thresholds = (
                curve.thresholds
                if curve.thresholds.dtype == float
                else curve.thresholds.astype(str)
            )
            columns = arrow.repeat(_inert(name), len(thresholds)), thresholds, curve.fpr, curve.tpr
            csv.write_csv(
                arrow.table(list(columns), list("abcd")),
                file,
                csv.WriteOptions(include_header=False),
            )
