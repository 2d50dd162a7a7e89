"""The command's options."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from .. import __version__

COST_OPTIONS = ("cost_fp", "cost_fn", "cost_tp", "cost_tn", "prevalence")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"fastroc: error: {message} (see fastroc --help)\n")


def _number(
    kind: Callable[[str], float], wanted: str, allowed: Callable[[float], bool]
) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if allowed(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {wanted}, not {text!r}")

    return convert


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d+\.?\d*) *([KMGT]?)B?", text.upper())
    if not match:
        raise argparse.ArgumentTypeError(f"must be a size such as 500MB or 8GB, not {text!r}")
    return int(float(match[1]) * 1000 ** " KMGT".index(match[2] or " "))


def _parser() -> _Parser:
    share = _number(float, "above 0 and below 1", lambda x: 0 < x < 1)
    parser = _Parser(
        prog="fastroc",
        description="AUCs with intervals, paired tests and best thresholds, from a file of scores. "
        "A higher score means positive.",
        epilog="example: fastroc scores.csv --label y --score old --score new --plot roc.png",
    )
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="CSV, TSV (gzip too) or Parquet; - is standard input",
    )
    parser.add_argument("--version", action="version", version=f"fastroc {__version__}")

    add = parser.add_argument_group("columns").add_argument
    add("--label", required=True, metavar="COLUMN", help="the true classes")
    add(
        "--score",
        required=True,
        action="append",
        metavar="COLUMN",
        help="one model's scores; repeat it to compare",
    )
    add("--pos-label", metavar="LABEL", help="the positive class, unless it is 1 or TRUE")
    add("--weight", metavar="COLUMN", help="sampling weights")
    add("--cluster", metavar="COLUMN", help="ids of rows that depend on each other")
    add("--by", metavar="COLUMN", help="also give the AUC of each group")

    add = parser.add_argument_group("statistics").add_argument
    add("--confidence", type=share, default=0.95, metavar="LEVEL", help="default 0.95")
    count = _number(int, "from 2 to 10000000", lambda n: 2 <= n <= 10**7)
    add("--bootstrap", type=count, metavar="N", help="intervals and tests from N resamples")
    add(
        "--seed",
        type=_number(int, "a whole number from 0", lambda n: n >= 0),
        help="for --bootstrap",
    )
    rate = _number(float, "above 0 and at most 1", lambda x: 0 < x <= 1)
    add(
        "--max-fpr",
        type=rate,
        metavar="RATE",
        help="also give the standardized AUC and the best TPR up to this FPR",
    )

    add = parser.add_argument_group(
        "best threshold (Youden's, unless any of these is given)"
    ).add_argument
    cost = _number(float, "a number", math.isfinite)
    add("--cost-fp", type=cost, metavar="COST", help="of a false positive; default 1")
    add("--cost-fn", type=cost, metavar="COST", help="of a false negative; default 1")
    add("--cost-tp", type=cost, metavar="COST", help="of a true positive; default 0")
    add("--cost-tn", type=cost, metavar="COST", help="of a true negative; default 0")
    add("--prevalence", type=share, metavar="SHARE", help="of positives in use; default the file's")

    add = parser.add_argument_group("reading").add_argument
    add(
        "--drop-missing",
        action="store_true",
        help="leave out rows with a missing value, and say how many",
    )
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark, where a file leaves it in doubt",
    )
    add("--encoding", choices=("utf-8", "utf-16", "latin-1"), default="utf-8", help="default utf-8")
    add(
        "--memory",
        type=_size,
        metavar="SIZE",
        help="work on disk if more is needed; default half of what there is",
    )

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON")
    add("--plot", type=Path, metavar="FILE", help="draw the curves to a .png, .svg or .pdf")
    add("--curve", type=Path, metavar="FILE", help="write every vertex of the curves to a CSV")
    return parser


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    if args.seed is not None and args.bootstrap is None:
        parser.error("--seed needs --bootstrap")
    if len(set(args.score)) < len(args.score):
        parser.error("--score names a column twice")
    if args.plot is not None and args.plot.suffix.lower() not in PLOT_SUFFIXES:
        parser.error(f"--plot must end in one of {', '.join(PLOT_SUFFIXES)}")
    return args
