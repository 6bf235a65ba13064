"""Times `toolkit eval` beside scikit-learn and Weka, on the same corpus, folds and features.

PEER is a script that takes a manifest and, optionally, `--learners trees.J48` for Weka.
It is run with this Python.
"""

import argparse
import sys
from pathlib import Path

from measure import row, run, scratch

RACES = [
    ("naive-bayes,cart,logistic,svm", "scikit-learn", []),
    ("c45", "Weka J48", ["--learners", "trees.J48"]),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("toolkit", "manifest", "peer"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    row("learners", "our seconds", "our CPU seconds", "peer", "its seconds", "times as long")
    for learners, peer, flags in RACES:
        with scratch() as out:
            study = ["--task", "page", "--features", "classic", "--learner", learners]
            ours = run([args.toolkit, "eval", args.manifest, *study, "--out", out])
        theirs = run([sys.executable, args.peer, args.manifest, *flags])
        row(learners, ours.seconds, ours.cpu_seconds, peer, theirs.seconds, theirs.seconds / ours.seconds)


if __name__ == "__main__":
    main()
