"""Comparing classifiers, your own among them."""

import copy
import csv
import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from . import _native
from ._jobs import Job, warn
from .corpus import Corpus
from .flags import CorpusFlags, EvalFlags, PathLike, Paths, words
from .rows import Rows

if TYPE_CHECKING:
    import pandas
    import polars


class Evaluation:
    """What `evaluate` measured. `folder` has the report, the LaTeX tables and predictions.csv."""

    metrics: dict[str, Any]
    """All of metrics.json."""
    results: Rows
    """A row for each classifier and task."""
    comparisons: Rows
    """The paired tests."""
    warnings: list[str]

    def __init__(self, folder: PathLike, outcome: str) -> None:
        found, self.folder = json.loads(outcome), Path(folder)
        self.metrics, self.warnings, self._summary = found["metrics"], found["warnings"], str(found["summary"])
        self.results, self.comparisons = Rows(self.metrics["results"]), Rows(self.metrics["comparisons"])
        self.report = self.folder / "report.html"
        warn(self.warnings)

    def to_pandas(self) -> "pandas.DataFrame":
        """The results."""
        return self.results.to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        """The results."""
        return self.results.to_polars()

    def __repr__(self) -> str:
        return self._summary


def evaluate(
    corpus: Paths, out: PathLike, estimators: Mapping[str, Any] | None = None, **flags: Unpack[EvalFlags]
) -> Evaluation:
    """Compares classifiers on unseen sites, as `toolkit eval` does.

    Each of `estimators` gets a row, under its name, in the first task. A copy of it is fitted on each of the same
    folds, with `fit(pages, labels)`, and is then asked `predict(pages)` and, if it has it, `predict_proba(pages)`.
    """
    arguments = words(corpus, flags)
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{number}.csv") for number, name in enumerate(estimators or {})}
        if estimators:
            reading = {name: value for name, value in flags.items() if name in CorpusFlags.__optional_keys__}
            own = Corpus(arguments[arguments.index("--") + 1 :], **cast(CorpusFlags, reading))
            folds, needs_pages = json.loads(_native.folds(arguments)), "page" in flags.get("task", "page")
            for name, estimator in estimators.items():
                with files[name].open("w", newline="", encoding="utf-8") as file:
                    csv.writer(file).writerows(_predictions(estimator, own, folds, needs_pages))
        arguments = words(None, {"predictions": files})[:-1] + arguments
        return Evaluation(out, Job(lambda cancel: _native.evaluate(arguments, out, cancel)).result())


def _predictions(estimator: Any, corpus: Corpus, folds: list[Any], needs_pages: bool) -> Iterator[list[object]]:
    yield ["path", "repeat", "fold", "predicted", "probability"]
    usable = [bool(page.html if needs_pages else page.url) for page in corpus.pages]
    for fold in folds:
        train, test = ([at for at in fold[side] if usable[at]] for side in ("train", "test"))
        if not test:
            continue
        fitted, pages = copy.deepcopy(estimator), [corpus.pages[at] for at in test]
        fitted.fit([corpus.pages[at] for at in train], [corpus.labels[at] for at in train])
        guesses = list(fitted.predict(pages))
        probabilities = [guess == corpus.entity_label for guess in guesses]
        if hasattr(fitted, "predict_proba"):
            column = list(fitted.classes_).index(corpus.entity_label)
            probabilities = [row[column] for row in fitted.predict_proba(pages)]
        for at, guess, probability in zip(test, guesses, probabilities, strict=True):
            path = corpus.paths[at]
            name = Path(path).resolve() if path else corpus.pages[at].url
            yield [name, fold["repeat"], fold["fold"], guess, float(probability)]
