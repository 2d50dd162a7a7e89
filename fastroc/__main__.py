"""`python -m fastroc` is the `fastroc` command."""

import sys

from .cli import program

if __name__ == "__main__":
    sys.exit(program())
