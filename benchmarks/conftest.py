"""Collects the times, and prints each case's ratio."""

import sys
from pathlib import Path

import pytest
import report

_results = []


def pytest_addoption(parser):
    parser.addoption(
        "--write-docs", action="store_true", help="rewrite docs/performance.md's tables"
    )


def pytest_configure(config):
    config.option.benchmark_quiet = True  # the ratios below replace its table for each case


@pytest.fixture
def record():
    return lambda *fields: _results.append(report.Result(*fields))


def pytest_terminal_summary(terminalreporter, config):
    notes = getattr(sys.modules.get("large"), "NOTES", {})
    terminalreporter.write_line(report.text(_results, notes))
    if config.getoption("--write-docs", False):
        report.write_docs(_results, notes, Path(__file__).parents[1] / "docs")
