# mypy: disable-error-code="import-untyped,import-not-found"
"""A bag-of-words page classifier as one would write it with scikit-learn, on a manifest's `fold` column.

Prints each learner's pooled F1. Needs scikit-learn and selectolax.
"""

import argparse
import csv
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser
from sklearn.base import clone
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

LEARNERS = {
    "naive-bayes": MultinomialNB(),
    "cart": DecisionTreeClassifier(random_state=0),
    "logistic": LogisticRegression(max_iter=1000),
    "svm": LinearSVC(random_state=0),
}
LEAST_OCCURRENCES = 5


def terms(file: Path, url: str) -> Counter[str]:
    page = LexborHTMLParser(file.read_text(encoding="utf-8", errors="replace"))
    page.strip_tags(["script", "style"])
    title, address = page.css_first("title"), urlsplit(url)
    texts = {
        "url": unquote(f"{address.path} {address.query}"),
        "title": title.text() if title else "",
        "body": page.body.text(separator=" ") if page.body else "",
    }
    return Counter(
        f"{origin}:{len(word) if word.isdigit() else word}"
        for origin, text in texts.items()
        for word in re.findall(r"\d+|[^\W\d_]+", text.lower())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--predictions", type=Path, help="a folder for LEARNER.csv, for `toolkit eval --predictions`")
    args = parser.parse_args()
    with args.manifest.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    counts = DictVectorizer().fit_transform(terms(args.manifest.parent / row["path"], row["url"]) for row in rows)
    counts.indices, counts.indptr = counts.indices.astype("int32"), counts.indptr.astype("int32")
    labels = [int(row["label"]) for row in rows]
    guesses = {name: [0] * len(rows) for name in LEARNERS}
    for fold in {row["fold"] for row in rows}:
        test = [at for at, row in enumerate(rows) if row["fold"] == fold]
        train = [at for at, row in enumerate(rows) if row["fold"] != fold]
        x = counts[:, counts[train].sum(axis=0).A1 >= LEAST_OCCURRENCES].log1p()
        for name, learner in LEARNERS.items():
            fitted = clone(learner).fit(x[train], [labels[at] for at in train])
            for at, guess in zip(test, fitted.predict(x[test]), strict=True):
                guesses[name][at] = guess
    for name, guessed in guesses.items():
        print(f"{name} {f1_score(labels, guessed):.6f}")
        if args.predictions:
            args.predictions.mkdir(parents=True, exist_ok=True)
            with (args.predictions / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                answers = zip((row["path"] for row in rows), guessed, strict=True)
                csv.writer(file).writerows([("path", "probability"), *answers])


if __name__ == "__main__":
    main()
