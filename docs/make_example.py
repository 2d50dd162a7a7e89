"""Make breast_cancer.csv: out-of-fold scores of three classifiers.

The data are the Breast Cancer Wisconsin (Diagnostic) set of W. Wolberg, O. Mangasarian, N. Street
and W. Street (UCI Machine Learning Repository, CC BY 4.0), as scikit-learn ships it.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

features, is_benign = load_breast_cancer(return_X_y=True)
table = pd.DataFrame({"malignant": 1 - is_benign, "fold": np.zeros_like(is_benign)})
splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(features, table.malignant))
for fold, (_, rows) in enumerate(splits, start=1):
    table.loc[rows, "fold"] = fold

models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "naive_bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
}
for name, model in models.items():
    scores = cross_val_predict(model, features, table.malignant, cv=splits, method="predict_proba")
    table[name] = scores[:, 1]
table.to_csv(Path(__file__).with_name("breast_cancer.csv"), index=False)
