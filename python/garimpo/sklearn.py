# mypy: disable-error-code="misc"
"""Garimpo's features and folds for scikit-learn. X is a list of `garimpo.Page`, as `Corpus.pages` is."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils.validation import check_is_fitted

from . import _native
from .corpus import Page
from .errors import InputError
from .steering import Link

SOURCES = ("url", "title", "body")


class _Features(TransformerMixin, BaseEstimator):
    _set: ClassVar[str]

    def __init__(self, task: str = "page", without: Sequence[str] = (), min_frequency: int | None = None) -> None:
        self.task, self.without, self.min_frequency = task, without, min_frequency

    def fit(self, X: Iterable[Page], y: object = None) -> Self:
        """Takes the vocabulary and the scales from these pages alone."""
        without = {self.without} if isinstance(self.without, str) else set(self.without)
        if not without <= set(SOURCES):
            raise InputError(f"`without` takes only {', '.join(SOURCES)}")
        url, title, body = (source not in without for source in SOURCES)
        self.vectorizer_ = _native.Vectorizer.fit(
            self.task, self._set, (url, title, body), self.min_frequency, _parts(X)
        )
        return self

    def transform(self, X: Iterable[Page | Link]) -> Any:
        """A sparse matrix, with a row for each page or link."""
        check_is_fitted(self)
        parts = _parts(X)
        return csr_matrix(self.vectorizer_.transform(parts), shape=(len(parts), len(self.vectorizer_.names())))

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """Each column's name, such as `title:flat`."""
        return numpy.array(self.vectorizer_.names(), dtype=object)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value.to_json() if name == "vectorizer_" else value for name, value in vars(self).items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, _native.Vectorizer(value) if name == "vectorizer_" else value)


class ClassicFeatures(_Features):
    """The bag of words of Andaluz (2016). `task` is `"page"` or `"link"`."""

    _set = "classic"


class RichFeatures(_Features):
    """A page's shape, its own words and its markup. `task` is `"page"` or `"link"`."""

    _set = "rich"


def _parts(items: Iterable[Page | Link]) -> list[tuple[bytes, str | None, str | None, str]]:
    return [
        (item.html, item.url, item.anchor, item.site) if isinstance(item, Page) else (b"", item.url, item.anchor, "")
        for item in items
    ]


class SiteSplit(BaseCrossValidator):
    """The stratified folds of `toolkit split`, which keep each site, and each group of sites, on one side."""

    def __init__(self, n_splits: int = 5, seed: int = 0) -> None:
        self.n_splits, self.seed = n_splits, seed

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Iterable[object] | None = None) -> Iterator[tuple[Any, Any]]:
        """`groups` are by default those of the pages. With more than two classes, the rarest is spread evenly."""
        if y is None or (
            groups is None and not all(isinstance(page, Page) and (page.group or page.site) for page in X)
        ):
            raise InputError("a split by site needs labels, and each row's site; give `y` and `groups`")
        names = [page.group or page.site for page in X] if groups is None else [str(group) for group in groups]
        classes, places, counts = numpy.unique(y, return_inverse=True, return_counts=True)
        labels = (places == (1 if len(classes) == 2 else counts.argmin())).tolist()
        for fold in json.loads(_native.site_folds(names, labels, self.n_splits, self.seed)):
            yield numpy.array(fold["train"]), numpy.array(fold["test"])
