"""Crawls an English site for a topic with examples in Portuguese, and with the same examples in English.

SITE is the saved Wikispeedia. The examples, in topic_languages.json, are model-written.
"""

import argparse
import json
from pathlib import Path

from measure import row, run, scratch

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STUDY = """
[topics]
site = {site}
like = "examples"
subjects = {subjects}
strategies = [{{ strategy = "topic", name = "encoder", encoder = {encoder} }}, "topic"]
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("site", type=Path)
    parser.add_argument("--encoder", default=ENCODER)
    args = parser.parse_args()
    subjects = json.loads(Path(__file__).with_suffix(".json").read_bytes())["subjects"]
    values = {"site": str(args.site.resolve()), "subjects": list(subjects), "encoder": args.encoder}
    row("examples", "strategy", "mean", *sorted(subjects), "CPU seconds")
    for place, language in enumerate(["Portuguese", "English"]):
        with scratch() as folder:
            for subject, examples in subjects.items():
                (folder / "examples" / subject).mkdir(parents=True)
                for number, texts in enumerate(examples):
                    (folder / "examples" / subject / f"{number}.txt").write_text(texts[place], encoding="utf-8")
            (folder / "study.toml").write_text(
                STUDY.format(**{name: json.dumps(value) for name, value in values.items()})
            )
            cost = run([args.toolkit, "eval", folder / "study.toml", "--out", folder / "out"])
            for each in json.loads((folder / "out/metrics.json").read_bytes())["topics"]:
                row(language, each["strategy"], each["score"], *each["subjects"].values(), cost.cpu_seconds)


if __name__ == "__main__":
    main()
