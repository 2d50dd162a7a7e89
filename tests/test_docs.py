"""The code in the manual and in the docstrings runs, and prints what it says."""

import doctest
import importlib
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import fastroc as fr

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, capsys):
    text, names = page.read_text(encoding="utf-8"), {}
    for link in re.findall(r"\]\(([^):#]+)[)#]", text):
        assert (page.parent / link).exists(), link
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "breast_cancer.csv").write_bytes(
        (ROOT / "docs" / "breast_cancer.csv").read_bytes()
    )
    monkeypatch.chdir(tmp_path)
    for code, printed in BLOCK.findall(text):
        exec(code, names)
        assert capsys.readouterr().out == printed
    plt.close("all")


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in fr.__all__ if not re.search(rf"`{name}\b", text)] == []


@pytest.mark.parametrize("module", sorted(fr._MODULES))
def test_docstrings(module):
    assert doctest.testmod(importlib.import_module(f"fastroc.{module}")).failed == 0
