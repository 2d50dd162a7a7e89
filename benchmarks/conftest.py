"""Collects the times, and prints each case's ratio."""

import sys
from pathlib import Path

import pytest
import report

_results = {}


def pytest_addoption(parser):
    parser.addoption(
        "--write-docs", action="store_true", help="rewrite docs/performance.md's tables"
    )


def pytest_configure(config):
    config.option.benchmark_quiet = True  # the ratios below replace its table for each case


@pytest.fixture
def record():
    def add(case, name, seconds, peak_bytes):
        found = _results.setdefault((case.section, case.name), report.Result(case))
        found.seconds[name] = seconds
        found.peak_bytes = peak_bytes or found.peak_bytes

    return add


def pytest_terminal_summary(terminalreporter, config):
    results = [found for found in _results.values() if "fastroc" in found.seconds]
    notes = getattr(sys.modules.get("large"), "NOTES", {})
    terminalreporter.write_line(report.text(results, notes))
    if config.getoption("--write-docs", False):
        report.write_docs(results, notes, Path(__file__).parents[1] / "docs")
