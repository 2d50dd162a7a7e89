import lightgbm
import numpy as np
import pytest
import sklearn
import xgboost
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_validate
from strategies import close

from fastroc.integrations import METRIC_NAME, Scorer, lightgbm_auc, scorer, xgboost_auc


@pytest.fixture(params=[2, 3])
def task(request, rng):
    x, y = make_classification(
        900, n_informative=8, n_classes=request.param, flip_y=0.3, random_state=0
    )
    return (x[:500], y[:500]), (x[500:], y[500:]), rng.random(400) + 0.5


def area(y, probabilities, weights):
    scores = probabilities[:, 1] if probabilities.shape[1:] == (2,) else probabilities
    return roc_auc_score(y, scores, multi_class="ovr", sample_weight=weights)


def assert_stopped_at_best(history, best_round, expected):
    assert 0 < best_round == np.argmax(history) < len(history) - 1
    assert history[best_round] == close(expected, 1e-6)


def test_the_scorer_equals_scikit_learns(task):
    x, y = task[0]
    theirs = {"ovr": "roc_auc_ovr", "ovo": "roc_auc_ovo_weighted"}
    scoring = {
        "ours ovr": scorer,
        "ours ovo": Scorer(multi_class="ovo", average="weighted"),
        **theirs,
    }
    found = cross_validate(
        LogisticRegression(), x, np.array(list("abc"))[y], scoring=scoring, error_score="raise"
    )
    for name in theirs:
        assert found[f"test_ours {name}"] == close(found[f"test_{name}"])


def test_the_scorer_in_a_parallel_search_with_routed_weights(rng):
    (x, y), weights = make_classification(200, random_state=0), rng.random(200)
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        theirs = sklearn.metrics.get_scorer("roc_auc").set_score_request(sample_weight=True)
        search = GridSearchCV(
            model,
            {"fit_intercept": [False, True]},
            scoring={"a": scorer, "b": theirs},
            refit="a",
            n_jobs=2,
        )
        results = search.fit(x, y, sample_weight=weights).cv_results_
    assert results["mean_test_a"] == close(results["mean_test_b"])


def test_xgboost_stops_at_the_best_round(task):
    train, (x, y), weights = task
    model = xgboost.XGBClassifier(
        n_estimators=300, eval_metric=xgboost_auc, early_stopping_rounds=8, n_jobs=2
    )
    model.fit(*train, eval_set=[(x, y)], sample_weight_eval_set=[weights], verbose=False)
    history = model.evals_result()["validation_0"][METRIC_NAME]
    assert_stopped_at_best(history, model.best_iteration, area(y, model.predict_proba(x), weights))

    held, log = xgboost.DMatrix(x, y, weight=weights), {}
    goal = (
        {"objective": "multi:softprob", "num_class": 3}
        if y.max() > 1
        else {"objective": "binary:logistic"}
    )
    how = {
        "custom_metric": xgboost_auc,
        "early_stopping_rounds": 8,
        "evals_result": log,
        "verbose_eval": False,
    }
    booster = xgboost.train(goal, xgboost.DMatrix(*train), 300, evals=[(held, "held")], **how)
    predictions = booster.predict(held, iteration_range=(0, booster.best_iteration + 1))
    assert_stopped_at_best(
        log["held"][METRIC_NAME], booster.best_iteration, area(y, predictions, weights)
    )


@pytest.mark.filterwarnings("ignore:.*(feature names|eval_set)")
def test_lightgbm_stops_at_the_best_round(task):
    train, (x, y), weights = task
    stop, model = (
        lightgbm.early_stopping(8, verbose=False),
        lightgbm.LGBMClassifier(metric="None", n_jobs=2, verbose=-1),
    )
    model.fit(
        *train,
        eval_set=[(x, y)],
        eval_sample_weight=[weights],
        eval_metric=lightgbm_auc,
        callbacks=[stop],
    )
    history = model.evals_result_["valid_0"][METRIC_NAME]
    assert_stopped_at_best(
        history, model.best_iteration_ - 1, area(y, model.predict_proba(x), weights)
    )

    goal, log = (
        {"objective": "multiclass", "num_class": 3} if y.max() > 1 else {"objective": "binary"},
        {},
    )
    how = {"feval": lightgbm_auc, "callbacks": [stop, lightgbm.record_evaluation(log)]}
    held = [lightgbm.Dataset(x, y, weight=weights)]
    booster = lightgbm.train(
        goal | {"metric": "None", "verbose": -1}, lightgbm.Dataset(*train), 300, held, **how
    )
    assert_stopped_at_best(
        log["valid_0"][METRIC_NAME],
        booster.best_iteration - 1,
        area(y, booster.predict(x), weights),
    )
