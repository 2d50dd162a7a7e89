"""The `fastroc` command."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence

from .arguments import parse

USER_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def say(message: object) -> None:
    from .._text import printable

    print(f"fastroc: {printable(message)}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(argv)
    try:
        from .run import run  # after parsing, so that --help does not wait for NumPy

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: say(message)
            run(args, say)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (ValueError, OSError, ModuleNotFoundError) as error:
        say(f"error: {error}")
        return USER_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def program() -> int:
    """`main` as a whole process, which spares a third of a second of searching for garbage."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    return status
