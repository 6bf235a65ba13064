"""Visits generated sites in two weeks, and holds changes.jsonl and --check against the true change."""

import argparse
import csv
import json
import re
import resource
import subprocess
import sys
from pathlib import Path

from measure import background, row, run, scratch

# An entity, what became of it, and its new price.
Change = tuple[str, str, float | None]


def true_entities(origins: dict[Path, str]) -> dict[str, str]:
    """The entity that each advert's URL, and each copy's, shows this week."""
    entities = {}
    for site, origin in origins.items():
        for line in (site / "entities.tsv").read_text().splitlines():
            target, code = line.split("\t")
            entities[origin + target] = f"{site.name} {code}"
    return entities


def true_changes(sites: list[Path]) -> list[Change]:
    changes: list[Change] = []
    for site in sites:
        for line in (site / "changes.tsv").read_text().splitlines():
            _, code, change, detail = line.split("\t")
            changes.append((f"{site.name} {code}", change, None if change == "gone" else float(detail)))
    return changes


def reported_changes(out: Path, entities: dict[str, str]) -> list[Change]:
    lines = map(json.loads, (out / "changes.jsonl").read_text().splitlines())
    return [
        (entities.get(line["url"], line["url"]), line["change"], line["fields"].get("price", {}).get("new"))
        for line in lines
    ]


def visit(command: list[str], out: Path, name: str) -> set[str]:
    """Prints the visit's row, and gives the sites that the check names."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    with (out / "sites.csv").open() as file:
        sites = list(csv.DictReader(file))
    entities, requests, unchanged, size = (
        sum(int(site[column]) for site in sites) for column in ["entities", "requests", "not_modified", "bytes"]
    )
    row(name, entities, requests, unchanged, size / 1e6, (out / "crawl.sqlite").stat().st_size / 1e6, done.returncode)
    return set(re.findall(r"^  (\S+): ", done.stderr.partition("check failed")[2], re.MULTILINE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the crawl.")
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--listings", type=int, default=14)
    parser.add_argument("--seed", type=int, default=1)
    args, flags = parser.parse_known_args()
    # The server needs a socket for each site.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with scratch() as folder:
        model, seeds, out = folder / "generated.model", folder / "seeds.txt", folder / "out"
        run([args.toolkit, "generate", "corpus", "--sites", 500, "--pages", 16, "--out", folder / "corpus"])
        run([args.toolkit, "train", folder / "corpus", "--out", model])
        size = ["--sites", args.sites, "--listings", args.listings, "--seed", args.seed]
        generate = [args.toolkit, "generate", "sites", *size, "--out", folder / "sites", "--week"]
        run([*generate, 1])
        sites = sorted(folder.glob("sites/site-*"))
        crawl = [args.toolkit, "crawl", "--seeds", seeds, "--model", model, "--delay", 0, "--out", out]
        command = [str(word) for word in [*crawl, "--refresh", "--check", *flags]]
        with background([args.toolkit, "serve", *sites]) as server:
            assert server.stdout
            origins = {site: server.stdout.readline().strip().rstrip("/") for site in sites}
            seeds.write_text("\n".join(origins.values()))
            row("visit", "entities", "requests", "answered 304", "MB of bodies", "MB stored", "exit code")
            visit(command, out, "first")
            entities = true_entities(origins)
            run([*generate, 2])
            named = visit(command, out, "second")
        truth, reported = true_changes(sites), reported_changes(out, entities | true_entities(origins))
        down = (line.split("\t")[0] for line in (folder / "sites/down.tsv").read_text().splitlines())
        dead = {origins[folder / "sites" / name].removeprefix("http://") for name in down}
    row("what", "true", "reported", "both")
    for kind in ["new", "changed", "gone"]:
        true, ours = ([change for change in changes if change[1] == kind] for changes in [truth, reported])
        row(kind, len(true), len(ours), len(set(true) & set(ours)))
    row("dead sites", len(dead), len(named), len(dead & named))
    for change in sorted(set(truth) ^ set(reported), key=str):
        print("missed" if change in truth else "untrue", *change, file=sys.stderr)
    sys.exit(sorted(truth, key=str) != sorted(reported, key=str) or dead != named)


if __name__ == "__main__":
    main()
