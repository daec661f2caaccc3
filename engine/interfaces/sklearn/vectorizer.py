"""Texts as vectors, as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kbindex.errors import DocumentError, StoreError
from kbindex.store.index import IndexPath
from kbindex.store.overlay import Files
from kbindex.util.arrays import Array

from ...engine import Engine
from ...similarity.blend.vectors import dimension_names


class TextInputError(DocumentError, ValueError):
    """Callers of scikit-learn expect a `ValueError` for bad input."""


class DocumentVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts into the vectors of `Engine.vectors`. Fitting learns nothing from them.

    A pickle holds the index's path and fingerprint, and refuses any other index that it finds there.

    Args:
        index: The index's folder, as for `Engine.open`, like `names` and `block`.
        workers: How many processes do the work. None means all cores, if the input is large enough to gain.

    Example:
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn.pipeline import make_pipeline
        >>> model = make_pipeline(DocumentVectorizer("kb"), LogisticRegression())
        >>> _ = model.fit(["The Elbe flooded Dresden.", "NASA sent a probe to Mars."], ["flood", "space"])
        >>> model.predict(["The Yangtze burst its banks."]).tolist()
        ['flood']
    """

    def __init__(
        self, index: IndexPath = None, *, names: Files = (), block: Files = (), workers: int | None = 1
    ) -> None:
        self.index = index
        self.names = names
        self.block = block
        self.workers = workers

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803 (scikit-learn's name)
        """Open the index. `X` is a sequence of texts, or a table with one column of them."""
        if not _texts(X):
            raise TextInputError("X has no texts; give one or more")
        self._engine = self._opened()
        self.fingerprint_ = self._engine.index.fingerprint
        self._dimensions = dimension_names(self._engine.index)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:  # noqa: N803
        """Read `X` once, so that it may be an iterator."""
        texts = _texts(X)
        return self.fit(texts)._vectors(texts)

    def transform(self, X: Any) -> Array:  # noqa: N803
        """A row of `float32` for each text."""
        return self._vectors(X)

    def _vectors(self, given: Any) -> Array:
        check_is_fitted(self)
        engine = getattr(self, "_engine", None) or self._opened()
        if engine.index.fingerprint != self.fingerprint_:
            raise StoreError(
                f"{engine.index.folder}: not the index that this was fitted with ({self.fingerprint_}), "
                "so its vectors would differ; set `index=` to that one, or fit again"
            )
        self._engine = engine
        return np.asarray(engine.vectors(_texts(given), workers=self.workers))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each dimension's block and number, such as `theme7`."""
        check_is_fitted(self)
        return np.array(self._dimensions, object)

    def _opened(self) -> Engine:
        return Engine.open(self.index, names=self.names, block=self.block)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_engine"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _texts(given: Any) -> list[str]:
    if isinstance(given, str | bytes):
        raise TextInputError("X must be several texts, not one; put it in a list")
    if issparse(given):
        raise TextInputError("X is a sparse matrix, which is not supported; give the texts themselves")
    column = np.asarray(given if hasattr(given, "__array__") else list(given), object)
    if column.shape[1:] not in ((), (1,)):
        raise TextInputError(f"X has the shape {column.shape}; give one column, with the texts")
    texts: list[Any] = column.ravel().tolist()
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise TextInputError(f"row {row} of X is {text!r:.40}, not a text; fill it in, or drop the row")
    return texts
