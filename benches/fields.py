"""Measures the fields that `toolkit fields` reads from real pages.

DATA holds `pages/NAME/manifest.csv` and `sites/NAME/{root,entities.tsv}`. Prints how prices read
from the text alone compare with declared ones, and the share of each site's entities that has each
field. With --sample, prints random rows instead, to be read against their pages.
"""

import argparse
import csv
import json
import random
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import unquote

from measure import row, scratch

Fields = dict[str, Any]
Page = tuple[Path, str]

# No rule was tuned on the sites of these folds.
HELD_OUT = {"2", "4"}
NAMES = ["title", "price", "currency", "deal", "area", "bedrooms", "address", "reference", "image", "sku"]
NAMES += ["availability"]


def read(toolkit: Path, pages: list[Page], *flags: str) -> list[Fields]:
    with scratch() as folder:
        manifest = folder / "manifest.csv"
        with manifest.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "url"), *((path.resolve(), url) for path, url in pages)])
        output = subprocess.run(
            [toolkit.resolve(), "fields", manifest, *flags], check=True, stdout=subprocess.PIPE
        ).stdout
    lines = [json.loads(line) for line in output.splitlines()]
    if len(lines) != len(pages):
        raise SystemExit(f"only {len(lines)} of {len(pages)} pages were read")
    return lines


def corpus_entities(corpus: Path, held_out: bool) -> list[tuple[str, Page]]:
    with (corpus / "manifest.csv").open(encoding="utf-8") as file:
        entries = [entry for entry in csv.DictReader(file) if entry["label"] == "1"]
    chosen = [entry for entry in entries if (entry["fold"] in HELD_OUT) == held_out]
    return [(entry["site"], (corpus / entry["path"], entry["url"])) for entry in chosen]


def site_entities(site: Path) -> list[Page]:
    """One saved page for each entity."""
    pages: dict[str, Page] = {}
    for line in (site / "entities.tsv").read_text(encoding="utf-8").splitlines():
        path, entity = line.split("\t")[:2]
        file = site / "root" / unquote(path).lstrip("/")
        pages.setdefault(entity, (file / "index.html" if file.is_dir() else file, f"http://{site.name}.test{path}"))
    return list(pages.values())


def share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.0%})" if whole else "0"


def compare_prices(toolkit: Path, corpus: Path, held_out: bool) -> None:
    entities = corpus_entities(corpus, held_out)
    pages = [page for _, page in entities]
    pairs = zip(read(toolkit, pages, "--declared-only"), read(toolkit, pages, "--text-only"), strict=True)
    declaring = [
        (site, a["price"], b["price"]) for (site, _), (a, b) in zip(entities, pairs, strict=True) if a["price"]
    ]
    by_site = defaultdict(list)
    for site, declared, shown in declaring:
        if shown is not None:
            by_site[site].append(declared == shown)
    given, agreed = sum(map(len, by_site.values())), sum(map(sum, by_site.values()))
    row(
        corpus.name,
        "held out" if held_out else "tuned on",
        len({site for site, _, _ in declaring}),
        len(declaring),
        share(given, len(declaring)),
        share(agreed, given),
        f"{mean(map(mean, by_site.values())):.0%}",
    )


def print_sample(toolkit: Path, data: Path, count: int, seed: int) -> None:
    """Half from the saved sites and half from held-out adverts; a site is drawn, then its page."""
    rng = random.Random(seed)
    held_out = defaultdict(list)
    for site, page in corpus_entities(data / "pages/real-estate", held_out=True):
        held_out[site].append(page)
    saved = [site_entities(site) for site in sorted((data / "sites").iterdir())]
    pages: list[Page] = []
    for sites, size in ((saved, count // 2), (list(held_out.values()), count - count // 2)):
        for _ in range(size):
            left = rng.choice([site for site in sites if site])
            pages.append(left.pop(rng.randrange(len(left))))
    for fields in read(toolkit, pages):
        print(json.dumps(fields, ensure_ascii=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, metavar="ROWS")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.sample:
        print_sample(args.toolkit, args.data, args.sample, args.seed)
        return
    row("corpus", "sites", "that declare", "their pages", "text gives a price", "the two agree", "mean by site")
    for corpus in ("real-estate", "products"):
        for held_out in (True, False):
            compare_prices(args.toolkit, args.data / "pages" / corpus, held_out)
    print()
    row("site", "entities", *NAMES)
    for site in sorted((args.data / "sites").iterdir()):
        rows = read(args.toolkit, site_entities(site))
        filled = (mean(fields[name] is not None for fields in rows) for name in NAMES)
        row(site.name, len(rows), *(f"{100 * part:.0f}" for part in filled))


if __name__ == "__main__":
    main()
