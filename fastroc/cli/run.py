"""The command's work, in order."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from .._extras import require
from .._results import jsonable
from ..points import checked_costs
from . import outputs
from .analysis import analyse
from .dataset import load
from .display import render


def _check_costs(args: argparse.Namespace) -> None:
    """Refuse costs that reward errors before any file is read."""
    given = args.cost_fp, args.cost_fn, args.cost_tp, args.cost_tn
    fp, fn, tp, tn = (
        default if cost is None else cost for cost, default in zip(given, (1, 1, 0, 0), strict=True)
    )
    try:
        checked_costs(fp, fn, tp, tn, 0.5, None)
    except ValueError as error:
        raise ValueError(str(error).replace("cost_", "--cost-")) from None


def run(args: argparse.Namespace, say: Callable[[str], None]) -> None:
    _check_costs(args)
    if args.plot is not None:
        require("matplotlib", "cli")
    with outputs.staged(args) as drafts, tempfile.TemporaryDirectory(prefix="fastroc-") as folder:
        data = load(args, Path(folder))
        if args.drop_missing:
            say(
                f"left out {data.n_dropped:,} of {data.n_rows + data.n_dropped:,} rows for missing values"
            )
        found = analyse(data, args, say)
        if "plot" in drafts:
            outputs.write_plot(found, drafts["plot"])
        if "curve" in drafts:
            outputs.write_curves(found, drafts["curve"])
    text = json.dumps(jsonable(found.report), indent=2) if args.json else render(found, args.by)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
