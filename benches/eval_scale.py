"""Times `toolkit eval` on generated corpora of growing size, whose vocabulary grows with them."""

import argparse
from pathlib import Path

from measure import row, run, scratch

PAGES_A_SITE = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--learner", default="naive-bayes,cart,logistic,svm")
    parser.add_argument("--pages", type=int, nargs="+", default=[2_000, 20_000])
    args = parser.parse_args()
    row("pages", "seconds", "ms a page", "peak MB")
    for pages in args.pages:
        with scratch() as folder:
            size = ["--sites", str(pages // PAGES_A_SITE), "--pages", str(PAGES_A_SITE)]
            run([args.toolkit, "generate", "corpus", *size, "--out", folder / "corpus"])
            study = ["--task", "page", "--features", "classic", "--learner", args.learner]
            cost = run([args.toolkit, "eval", folder / "corpus", *study, "--out", folder / "out"])
        row(pages, cost.seconds, 1000 * cost.seconds / pages, round(cost.megabytes))


if __name__ == "__main__":
    main()
