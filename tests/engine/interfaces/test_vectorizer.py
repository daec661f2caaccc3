import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from kbengine import DocumentVectorizer, Engine
from kbindex import KbindexError

TEXTS = [
    "The Elbe flooded Dresden.",
    "NASA sent a probe to Mars.",
    "The Elbe rose.",
    "Mars has a NASA rover.",
]
LABELS = ["flood", "space", "flood", "space"]


class OnNumbers(DocumentVectorizer):
    """The library's checks feed only numbers, and skip whatever takes text. This reads each row as a text."""

    def fit(self, X, y=None):  # noqa: N803
        return super().fit(self._as_texts(X), y)

    def fit_transform(self, X, y=None):  # noqa: N803
        return super().fit_transform(self._as_texts(X), y)

    def transform(self, X):  # noqa: N803
        return super().transform(self._as_texts(X))

    def _as_texts(self, rows):
        if issparse(rows) or (array := np.asarray(rows)).ndim != 2:
            return rows
        return [TEXTS[len(str(row[0])) % 4] for row in array.tolist() if row]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array = True, False
        return tags


# These count the columns of a numeric table, or want certain numbers refused. We refuse every number.
FOR_NUMBERS_ONLY = {
    "check_n_features_in",
    "check_n_features_in_after_fitting",
    "check_transformer_general",
    "check_complex_data",
    "check_fit2d_predict1d",
    "check_estimators_nan_inf",
    "check_estimators_empty_data_messages",
}


def test_the_librarys_own_checks(demo_folder):
    outcomes = check_estimator(OnNumbers(demo_folder), on_fail=None, on_skip=None)
    failed = {each["check_name"]: each["exception"] for each in outcomes if each["status"] == "failed"}
    assert failed.keys() <= FOR_NUMBERS_ONLY
    assert sum(each["status"] == "passed" for each in outcomes) >= 35


def test_it_is_tuned_in_a_pipeline_over_a_data_frame(demo_folder):
    frame = pd.DataFrame({"body": TEXTS, "year": [1, 1, 1, 1]}, index=[7, 5, 3, 1])
    columns = ColumnTransformer([("kb", DocumentVectorizer(demo_folder), "body")], remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression())
    best = GridSearchCV(model, {"logisticregression__C": [1, 10]}, cv=2).fit(frame, LABELS).best_estimator_
    assert pickle.loads(pickle.dumps(best)).predict(frame).tolist() == LABELS
    table = columns.set_output(transform="pandas").fit_transform(frame)
    assert (table.columns[0], table.columns[-1]) == ("kb__hashed0", "remainder__year")
    assert table.index.tolist() == [7, 5, 3, 1]
    alone = DocumentVectorizer(demo_folder).set_output(transform="pandas").fit_transform(frame["body"])
    assert alone.index.tolist() == [7, 5, 3, 1]


@pytest.mark.parametrize("shape", [iter, np.array, pl.Series, pl.DataFrame, pd.DataFrame])
def test_any_one_column_gives_the_engines_vectors(demo_folder, shape):
    found = DocumentVectorizer(demo_folder).fit_transform(shape(TEXTS))
    assert np.array_equal(found, Engine.open(demo_folder).vectors(TEXTS))


@pytest.mark.parametrize(
    ("given", "fault"), [("a", "not one"), (["a", None], "row 1"), ([["a", "b"]], "one col")]
)
def test_what_is_not_a_column_of_texts_is_refused(demo_folder, given, fault):
    with pytest.raises(ValueError, match=fault):
        DocumentVectorizer(demo_folder).fit(given)


def test_a_pickle_refuses_another_index(demo_folder, encoded_folder):
    loaded = pickle.loads(pickle.dumps(DocumentVectorizer(demo_folder).fit(TEXTS)))
    with pytest.raises(KbindexError, match="not the index that this was fitted with"):
        loaded.set_params(index=encoded_folder).transform(TEXTS)
