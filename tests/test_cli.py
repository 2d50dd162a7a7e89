import gzip
import io
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import csv
from strategies import close, strict_json

import fastroc as fr
from fastroc.cli import fields, main

EXAMPLE = Path(__file__).parents[1] / "docs" / "breast_cancer.csv"
MODELS = ["--label", "malignant", "--score", "logistic", "--score", "tree"]
PLAIN = ["--label", "y", "--score", "a"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*args, status=0):
        try:
            code = main(list(map(str, args)))
        except SystemExit as stop:
            code = stop.code
        out, command.err = capsys.readouterr()
        assert code == status, command.err
        assert not status or (out, command.err.count("\n")) == ("", 1)
        return strict_json(out) if "--json" in args and not status else out

    return command


def saved(content, name="scores.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def test_the_report_is_the_librarys(run):
    table = (
        csv.read_csv(EXAMPLE)
        .to_pandas()
        .assign(w=np.arange(569) % 3 + 1, patient=np.arange(569) // 2)
    )
    table.to_csv("all.csv")
    options = "--weight w --cluster patient --by fold --confidence 0.9 --cost-fn 5 --max-fpr 0.1"
    report = run("all.csv", *MODELS, *options.split(), "--json")
    how = {"sample_weight": table.w, "cluster": table.patient, "confidence_level": 0.9}
    expected, tree = (
        fr.compare(table.malignant, table[["logistic", "tree"]], **how),
        report["models"]["tree"],
    )
    curve = fr.roc(table.malignant, table.tree, sample_weight=table.w)
    assert (tree["auc"], tree["low"], tree["n_pos"]) == close(
        [curve.auc, expected.aucs["tree"].low, 212]
    )
    assert report["pairs"][0]["pvalue"] == close(expected.pairs[0].pvalue)
    assert tree["best"] == {"rule": "min_cost", **curve.min_cost(cost_fn=5).to_dict()}
    assert tree["max_fpr"]["partial_auc"] == curve.partial_auc(fpr=(0, 0.1), standardized=True)
    assert [own["low"] for own in tree["by"]["groups"].values()] == close(
        fr.auc_by(table.malignant, table.tree, table.fold, **how).low
    )
    text = run("all.csv", *MODELS, *options.split(), "--bootstrap", 50, "--seed", 1)
    assert all(
        part in text
        for part in ("logistic - tree", "out-of-bag TPR", "tree by fold", f"{curve.auc:.4f}")
    )
    assert text == run("all.csv", *MODELS, *options.split(), "--bootstrap", 50, "--seed", 1)


CLEAN = "y,a\n0,1.5\n0,3\n1,2\n1,4\n"
AS_SAVED = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "tabs, gzip": gzip.compress(CLEAN.replace(",", "\t").encode()),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": CLEAN.replace("1.5", '"1,5"'),
    "title": "Scores, by model\n\n" + CLEAN,
    "padded title": "Scores,\n,\n" + CLEAN,
    "title on two lines": '"My\nscores"\n\n' + CLEAN,
    "blank rows": CLEAN.replace("3\n", "3\n\n,\n  \n") + "\n",
    "index column": ",y,a\n0,0,1.5\n1,0,3\n2,1,2\n3,1,4\n",
    "header on two lines": '"row\nid",y,a\n0,0,1.5\n1,0,3\n2,1,2\n3,1,4\n',
    "case and spaces": CLEAN.replace("y,a", " Y , A").replace(",3", ", 3 "),
    "words and floats": "y,a\nFALSE,1.5\n0.0,3\nTRUE,2\ntrue,4\n",
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_people_save_them(run, form):
    assert run(saved(AS_SAVED[form]), *PLAIN, "--json") == run(saved(CLEAN), *PLAIN, "--json")


@pytest.mark.parametrize("mark", [".", ","])
def test_a_column_that_looks_like_integers_for_long(run, mark):
    content = "y;a\n" + "0;1\n" * 100_000 + f"1;1{mark}25\n"
    assert run(saved(content), *PLAIN, "--json")["models"]["a"]["auc"] == 1


def test_long_numbers_are_not_rounded(run):
    for first in (2**60, 2**70, 0.5):
        content = f"y,a\n0,{first}\n0,{2**60 + 1}\n1,{2**60 + 2}\n"
        assert run(saved(content), *PLAIN, "--json")["models"]["a"]["auc"] == (
            0.5 if first == 2**70 else 1
        )
    pq.write_table(
        pa.table({"y": [False, True], "a": [Decimal(1), 1 + Decimal(10) ** -20]}), "exact.parquet"
    )
    assert run("exact.parquet", *PLAIN, "--json")["models"]["a"]["auc"] == 1


@pytest.mark.parametrize("last", ["0.5", '"0,5"'])
def test_many_batches_even_if_the_last_forces_a_second_reading(run, rng, monkeypatch, last):
    monkeypatch.setattr(fields, "BATCH_ROWS", 2048)
    y, s = rng.integers(0, 2, 300_000), rng.integers(0, 1000, 300_000)
    content = "y,a\n" + "".join(f"{a},{b}\n" for a, b in zip(y, s, strict=True)) + f"1,{last}\n"
    found = run(saved(content), *PLAIN, "--json")["models"]["a"]["auc"]
    assert found == fr.roc_auc_score(np.append(y, 1), np.append(s, 0.5))


def test_several_files_and_standard_input(run, monkeypatch):
    pd.DataFrame({"a": [3], "y": [0]}).to_parquet("second[1].parquet")
    saved("y,a\n1,-9\n", "second1.parquet")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a;y\n2;1\n4;1\n")))
    found = run(saved("y,a\n0,1.5\n", "first.csv"), "second[1].parquet", "-", *PLAIN, "--json")
    assert found == run(saved(CLEAN), *PLAIN, "--json")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN, ["--weight", "w"], "no column 'w'; the columns are 'y', 'a'"),
        ("y,a,a\n0,1,1\n", [], "any of columns 2, 3"),
        (CLEAN.replace("3", "high"), [], "column 'a' has 'high' at data row 2"),
        (CLEAN.replace("3", "NA"), [], "column 'a' has a missing value at data row 2"),
        (CLEAN.replace("1,2", "2,2"), [], "third label"),
        (CLEAN.replace("0,", "2,"), [], "--pos-label"),
        (CLEAN.replace("0,", "1,"), [], "two classes are needed"),
        (CLEAN.replace("0,3", "0,3,5"), [], "data row 2 has more fields"),
        (CLEAN.replace("0,3", "0"), [], "data row 2 has fewer fields"),
        ('y,a,t\n0,1,x\n1,3,"open\n1,2,x\n', [], "quotation mark"),
        ("y\ta\n0\t1,234\n1\t999\n", [], "--decimal"),
        ("y;a\n0;1,5\n1;2.5\n", [], "two decimal marks"),
        ("y,a,w\n0,1,1\n1,2,-1\n", ["--weight", "w"], "negative or infinite weight at data row 2"),
        (b"y,a,t\n0,1,caf\xe9\n1,2,x\n", [], "--encoding"),
        (gzip.compress((CLEAN + "0,1\n" * 9999).encode(), mtime=0)[:-20], [], "cannot read"),
        ("", [], "empty"),
        ("y,a\n", [], "no rows"),
        (CLEAN, ["https://localhost/scores.csv"], "no such local file"),
        (CLEAN, ["--seed", "1"], "--seed needs --bootstrap"),
        (CLEAN, ["--cost-tn", "2"], "reward errors"),
        (CLEAN, ["--curve", "./scores.csv"], "would replace an input"),
        (CLEAN, ["--curve", "nowhere/out.csv"], "cannot write"),
    ],
)
def test_mistakes_get_one_message_and_write_nothing(run, content, options, message):
    run(saved(content), *PLAIN, *options, "--plot", "out.png", status=2)
    assert message in run.err
    assert [path.name for path in Path().iterdir()] == ["scores.csv"]


def test_dropping_missing_rows_says_how_many(run):
    found = run(saved(CLEAN + "1,\nNA,0\n0,nan\n"), *PLAIN, "--drop-missing", "--json")
    assert "3 of 7 rows" in run.err
    assert (found["n_dropped"], found["models"]["a"]["auc"]) == (3, 0.75)


@pytest.mark.parametrize(
    ("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_odd_names_stay_text_in_every_output(run, suffix, magic):
    name = '=$\\x$ "a" [0]\'; --'
    pd.DataFrame({"y": ["no", "yes"], name: [1, 2]}).to_csv("odd.csv")
    text = run(
        "odd.csv",
        "--label",
        "y",
        "--pos-label",
        "yes",
        "--score",
        name,
        "--plot",
        f"out.{suffix}",
        "--curve",
        "out.csv",
    )
    assert name in text
    assert Path(f"out.{suffix}").read_bytes().startswith(magic)
    assert pd.read_csv("out.csv").to_numpy().tolist() == [
        [f"'{name}", *row] for row in ([np.inf, 0, 0], [2, 0, 1], [1, 1, 1])
    ]


def test_a_file_too_large_for_memory(run):
    on_disk = run(EXAMPLE, *MODELS, "--memory", "1KB", "--json")
    assert on_disk["on_disk"]
    assert "paired tests" in run.err
    for name, expected in run(EXAMPLE, *MODELS, "--json")["models"].items():
        found = on_disk["models"][name]
        assert (found["auc"], found["best"], found["low"]) == (
            expected["auc"],
            expected["best"],
            close(expected["low"]),
        )
    run(EXAMPLE, *MODELS, "--memory", "1KB", "--by", "fold", status=2)
