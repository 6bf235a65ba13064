"""Times `toolkit eval` beside peers/sklearn_pages.py, on the same corpus and folds. They take turns.

Then passes scikit-learn's predictions to `eval`, and exits with 1 unless it finds the same F1 for them.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median

from measure import PEERS, row, run, scratch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("toolkit", "manifest"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("give at least one round")
    peer = [sys.executable, str(PEERS / "sklearn_pages.py"), str(args.manifest)]
    with scratch() as out:
        study = [args.toolkit, "eval", args.manifest, "--task", "page", "--features", "classic", "--out", out]
        row("round", "our seconds", "our CPU seconds", "scikit-learn's seconds", "times as long")
        rounds = []
        for number in range(1, args.rounds + 1):
            ours, theirs = run([*study, "--learner", "naive-bayes,cart,logistic,svm"]), run(peer)
            rounds.append((ours.seconds, ours.cpu_seconds, theirs.seconds, theirs.seconds / ours.seconds))
            row(number, *rounds[-1])
        row("median", *map(median, zip(*rounds, strict=True)))

        printed = subprocess.run([*peer, "--predictions", out], capture_output=True, text=True, check=True).stdout
        stated = dict(line.split() for line in printed.splitlines())
        run([*study, "--learner", "naive-bayes", *(f"--predictions={name}={out / name}.csv" for name in stated)])
        results = json.loads((out / "metrics.json").read_text())["results"]
    found = {result["learner"]: f"{result['f1']:.6f}" for result in results if result["features"] == "outside"}
    row("scikit-learn's learner", "its own F1", "by toolkit eval")
    for name, f1 in stated.items():
        row(name, f1, found[name])
    sys.exit(found != stated)


if __name__ == "__main__":
    main()
