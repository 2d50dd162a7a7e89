"""Real data, against pROC and printed figures."""

import math

import pytest
from strategies import close

import fastroc as fr

DATASETS = ["asah", "hanley_mcneil_1982", "delong_1988"]


def rates(point):
    return {"sensitivity": close(point.tpr), "specificity": close(point.tnr)}


@pytest.mark.parametrize("name", DATASETS)
def test_each_score(published, name):
    expected, read = published
    for column, own in expected[name]["scores"].items():
        y, s = read(name)["label"], read(name)[column]
        curve, delong = fr.roc(y, s), fr.auc_ci(y, s, method="delong")
        assert (curve.n_pos, curve.n_neg, curve.auc) == close(
            [own["n_pos"], own["n_neg"], own["auc"]], 1e-15
        )
        assert (delong.standard_error**2, delong.low, delong.high) == close(
            [own["delong_var"], *own["delong_ci95"]]
        )
        for key, area in own["partial_auc"].items():
            axis, *ends = key.split("_")
            span = {axis: tuple(map(float, ends))}
            assert curve.partial_auc(**span) == close(area["raw"])
            standardized = curve.partial_auc(**span, standardized=True)
            assert (
                standardized < 0.5
                if area["mcclish"] is None
                else standardized == close(area["mcclish"])
            )
        costs = {"cost_fn": 3, "prevalence": 0.1}
        assert own["best"] == {
            "youden": [rates(curve.youden())],
            "closest_topleft": [rates(curve.closest_topleft())],
            "youden_cost3_prev0.1": [rates(curve.min_cost(**costs))],
            "closest_topleft_cost3_prev0.1": [rates(curve.closest_topleft(**costs))],
        }
        for specificity, tpr in own["sensitivity_at_specificity"].items():
            assert curve.tpr_at(1 - float(specificity)) == close(tpr)
        assert 1 - curve.fpr_at(0.9) == close(own["specificity_at_sensitivity"]["0.9"])
        assert fr.binormal(y, s, method="least_squares").auc == close(own["binormal_ls_auc"])
        boot = fr.bootstrap(y, s, n_resamples=20_000, rng=0).auc(method="percentile")
        assert (boot.low, boot.high) == close(
            own["bootstrap_ci95"], 0.02 if name == "delong_1988" else 0.01
        )


@pytest.mark.parametrize("name", ["asah", "delong_1988"])
def test_each_pair(published, name):
    expected, table = published[0][name], published[1](name)
    found = fr.compare(table.label, table[list(expected["scores"])])
    for key, own in expected["pairs"].items():
        (a, b), paired = key.split("|"), own["paired"]
        pair, covariance = (
            found.pair(a, b),
            found.covariance[found.names.index(a), found.names.index(b)],
        )
        figures = paired["z"], paired["p"], *paired["diff_ci95"], paired["covariance"]
        assert (pair.statistic, pair.pvalue, pair.low, pair.high, covariance) == close(figures)
        apart = fr.compare_unpaired((table.label, table[a]), (table.label, table[b]))
        assert (apart.statistic, apart.df, apart.pvalue) == close(
            list(own["unpaired"].values()), 1e-10
        )
    if name == "delong_1988":
        test = published[0]["_computed"][name]["equal_auc_test"]
        assert list(vars(found.omnibus).values()) == close(list(test.values()))


def test_the_ct_ratings(published):
    expected, table = published[0], published[1]("hanley_mcneil_1982")
    fit, own = (
        fr.binormal(table.label, table.rating),
        expected["_computed"]["hanley_mcneil_1982"]["binormal_ml"],
    )
    found = (
        fit.a,
        fit.b,
        *fit.covariance.diagonal() ** 0.5,
        fit.auc,
        fit.auc_ci.standard_error,
        fit.log_likelihood,
    )
    assert found == close(
        [own[key] for key in ("a", "b", "se_a", "se_b", "auc", "se_auc", "log_likelihood")], 2e-6
    )
    assert (round(fit.goodness_of_fit.statistic, 2), fit.goodness_of_fit.df) == (0.21, 2)
    assert fr.auc_ci(table.label, table.rating, method="hanley_mcneil").standard_error == close(
        0.03249, 5e-6
    )


def test_power(published):
    for case in published[0]["_power"]:
        given, result = case["given"], case["result"]
        how = {"alpha": given["sig_level"], "alternative": given["alternative"].replace(".", "-")}
        assert fr.power(
            given["auc"], n_pos=result["ncases"], n_neg=result["ncontrols"], **how
        ) == close(result["power"])
        if "kappa" in given:
            size = fr.sample_size(given["auc"], power=given["power"], ratio=given["kappa"], **how)
            assert (size.n_pos_exact, size.n_neg_exact) == close(
                [result["ncases"], result["ncontrols"]], 1e-9
            )
            assert (size.n_pos, size.n_neg) == (
                math.ceil(result["ncases"]),
                math.ceil(result["ncontrols"]),
            )
