# mypy: disable-error-code="import-untyped,import-not-found"
"""Scores `toolkit cluster` beside scikit-learn, by normalised mutual information with known subjects.

FOLDER has a subfolder of text files for each subject, or is a saved site with a labels.tsv (path,
tab, subject). The documents are copied to one flat folder under meaningless names first.
"""

import argparse
import csv
import random
import re
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean
from urllib.parse import unquote

from measure import row, run, scratch
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize


def files_by_subject(folder: Path) -> dict[str, list[Path]]:
    if not (folder / "labels.tsv").exists():
        return {each.name: sorted(each.iterdir()) for each in sorted(folder.iterdir()) if each.is_dir()}
    subjects = defaultdict(list)
    for line in (folder / "labels.tsv").read_text().splitlines():
        path, subject = line.split("\t")
        subjects[path].append(subject)
    files = defaultdict(list)
    for path, (subject, *others) in subjects.items():
        if not others:
            files[subject].append(folder / "root" / unquote(path[1:]))
    return files


def documents(folder: Path, subjects: list[str] | None, most: int) -> list[tuple[str, str]]:
    """Each document's subject and text, shuffled."""
    rng, files = random.Random(0), files_by_subject(folder)
    found = [
        (subject, re.sub("<[^>]*>", " ", file.read_text(errors="replace")))
        for subject in subjects or files
        for file in rng.sample(files[subject], min(most, len(files[subject])))
    ]
    rng.shuffle(found)
    return found


def ours(toolkit: Path, texts: Path, flags: list[str | int]) -> tuple[list[int], float]:
    with scratch() as out:
        cost = run([toolkit, "cluster", texts, "--out", out, *flags])
        with (out / "clusters.csv").open() as file:
            rows = sorted(csv.DictReader(file), key=lambda each: each["path"])
    return [int(each["cluster"]) for each in rows], cost.cpu_seconds


def peer(texts: list[str], count: int, seed: int, lsa: bool) -> tuple[list[int], float]:
    start = time.process_time()
    points = TfidfVectorizer(sublinear_tf=True, min_df=2, max_df=0.5).fit_transform(texts)
    if lsa:
        points = normalize(TruncatedSVD(50, random_state=seed).fit_transform(points))
    return list(KMeans(count, n_init=10, random_state=seed).fit_predict(points)), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--subjects", nargs="+", help="default: all")
    parser.add_argument("--most", type=int, default=1000, help="the most documents of one subject")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--encoder", help="also run `toolkit cluster` with this encoder")
    args = parser.parse_args()
    found = documents(args.folder, args.subjects, args.most)
    truth, texts = [subject for subject, _ in found], [text for _, text in found]
    count, seeds = len(set(truth)), range(args.seeds)
    with scratch() as flat:
        for number, text in enumerate(texts):
            (flat / f"{number:07}.txt").write_text(text)
        results = {
            "toolkit, told": [ours(args.toolkit, flat, ["--seed", seed, "--clusters", count]) for seed in seeds],
            "toolkit, unaided": [ours(args.toolkit, flat, ["--seed", seed]) for seed in seeds],
            "scikit-learn k-means": [peer(texts, count, seed, lsa=False) for seed in seeds],
            "scikit-learn LSA, k-means": [peer(texts, count, seed, lsa=True) for seed in seeds],
        }
        if args.encoder:
            flags: list[str | int] = ["--clusters", count, "--encoder", args.encoder]
            results["toolkit, told, with the encoder"] = [
                ours(args.toolkit, flat, ["--seed", seed, *flags]) for seed in seeds
            ]
    print(f"{len(texts)} documents, {count} subjects")
    row("method", "mean NMI", "lowest", "highest", "groups", "CPU seconds")
    for method, runs in results.items():
        scores = [normalized_mutual_info_score(truth, labels) for labels, _ in runs]
        groups = " ".join(str(len(set(labels))) for labels, _ in runs)
        figures = (f"{score:.3f}" for score in (mean(scores), min(scores), max(scores)))
        row(method, *figures, groups, mean(seconds for _, seconds in runs))


if __name__ == "__main__":
    main()
