"""Your own classifier against the built-in ones, then steering a crawl: own_classifier.py CORPUS URL FOLDER [DELAY]"""

import sys
from pathlib import Path

import garimpo
from garimpo.sklearn import RichFeatures
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

manifest, url, folder, *delay = sys.argv[1:]
trees = make_pipeline(RichFeatures(), ExtraTreesClassifier(random_state=0))

study = garimpo.evaluate(manifest, Path(folder, "study"), {"trees": trees}, task="page", learner=["svm", "blend"])
print(study)
print(study.comparisons.to_pandas()[["a", "b", "f1_gap", "p_adjusted"]])

corpus = garimpo.Corpus(manifest)
trees.fit(corpus.pages, corpus.labels)
links = make_pipeline(RichFeatures(task="link"), LogisticRegression()).fit(corpus.pages, corpus.labels)
found = garimpo.crawl(
    url,
    Path(folder, "crawl"),
    page_scorer=lambda pages: trees.predict_proba(pages)[:, 1],
    link_scorer=lambda offered: links.predict_proba(offered)[:, 1],
    compare_baseline=True,
    max_pages=1000,
    delay=float(delay[0]) if delay else 1,
)
print(found)
