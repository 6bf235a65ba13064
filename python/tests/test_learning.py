import csv
import pickle
import subprocess
import sys
from pathlib import Path

import garimpo
import numpy
import pytest
from garimpo.sklearn import ClassicFeatures, RichFeatures, SiteSplit
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline


@pytest.mark.parametrize(("name", "transformer"), [("classic", ClassicFeatures), ("rich", RichFeatures)])
def test_a_transformer_gives_the_command_s_features(toolkit, corpus, tmp_path, name, transformer):
    toolkit("features", corpus, "--features", name, "--out", tmp_path / "f.libsvm")
    pages = garimpo.Corpus(corpus).pages
    fitted = pickle.loads(pickle.dumps(transformer().fit(pages)))
    names = (tmp_path / "f.names").read_text().splitlines()
    assert list(fitted.get_feature_names_out()) == names
    written, _ = load_svmlight_file(tmp_path / "f.libsvm", n_features=len(names), zero_based=False)
    assert numpy.allclose(fitted.transform(pages).toarray(), written.toarray(), atol=1e-5)


def test_an_estimator_is_measured_on_the_same_folds(corpus, tmp_path):
    bayes, own = make_pipeline(ClassicFeatures(), MultinomialNB()), garimpo.Corpus(corpus)
    study = garimpo.evaluate(corpus, tmp_path, {"mine": bayes}, task="page", learner="naive-bayes", folds=3, seed=4)
    built_in, mine = study.results
    guesses = cross_val_predict(bayes, own.pages, own.labels, cv=SiteSplit(3, seed=4))
    assert mine["f1"] == pytest.approx(f1_score(own.labels, guesses)) == built_in["f1"]
    assert 0.5 < mine["f1"] < 1 and study.to_polars()["learner"].to_list() == ["naive-bayes", "mine"]
    assert not any("folds were drawn" in warning for warning in study.warnings)


def test_a_trained_model_scores_as_predict_does(toolkit, corpus, tmp_path):
    model = garimpo.train(corpus, tmp_path / "m", features="classic", learner="logistic", set={"ridge": 10})
    printed = next(csv.DictReader(toolkit("predict", corpus, "--model", tmp_path / "m").splitlines()))
    page = garimpo.Corpus(corpus).pages[0]
    assert model.score_page(page.html, page.url) == pytest.approx(float(printed["probability"]), abs=1e-6)
    assert len(model.training_sites) == 12


def test_fields_are_read_from_html_and_from_files(tmp_path):
    html = "<h1>Flat with 2 rooms</h1><p>70 m², $140,000<p>Floor: <b>third</b>"
    (tmp_path / "a.html").write_text(html)
    (tmp_path / "rows.csv").write_text("path,Floor\na.html,third")
    assert garimpo.read_fields(html)[0]["price"] == 140_000
    table = garimpo.read_fields(tmp_path / "a.html", examples=tmp_path / "rows.csv").to_pandas()
    assert (table["area"][0], table["Floor"][0]) == (70, "third")


def test_the_examples_run(corpus, site, tmp_path):
    def run(name, *words):
        script = Path(__file__).parents[1] / "examples" / name
        return subprocess.run(
            [sys.executable, script, *words, "0"], stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    assert "sale" in run("prices.py", site, tmp_path / "homes")
    assert (tmp_path / "homes/prices.png").stat().st_size > 5_000
    printed = run("own_classifier.py", corpus, site, tmp_path)
    assert all(word in printed for word in ("trees", "p_adjusted", "custom", "baseline"))
