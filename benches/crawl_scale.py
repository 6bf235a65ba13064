"""Crawls growing numbers of generated pages, on one site and spread over many, with `--exhaustive`.

Then exports each crawl. The server shares the machine, so its CPU time is given beside ours: if
time for each page grows, that shows whose it is. No peak reads lower than this script's own
memory, which Linux counts for a process that it starts. The crawls are written under TMPDIR.
"""

import argparse
import json
import resource
from pathlib import Path

from measure import background, children_cpu_seconds, row, run, scratch

# A generated site has over three pages for each listing.
PAGES_A_LISTING = 3
FORMATS = ("csv", "parquet", "sqlite")


def measure(toolkit: Path, pages: int, sites: int) -> None:
    with scratch() as folder:
        size = ["--sites", str(sites), "--listings", str(max(pages // sites // PAGES_A_LISTING, 10))]
        run([toolkit, "generate", "sites", *size, "--out", folder / "sites"])
        before = children_cpu_seconds()
        with background([toolkit, "serve", *sorted(folder.glob("sites/site-*"))]) as server:
            assert server.stdout
            (folder / "seeds.txt").write_text("".join(server.stdout.readline() for _ in range(sites)))
            flags = ["--max-pages", str(pages // sites), "--exhaustive", "--delay", "0", "--concurrency", "4"]
            cost = run([toolkit, "crawl", "--seeds", folder / "seeds.txt", *flags, "--out", folder / "out"])
        server_seconds = children_cpu_seconds() - before - cost.cpu_seconds
        requests = json.loads((folder / "out/summary.json").read_text())["totals"][0]["requests"]
        with (folder / "out/entities.jsonl").open("rb") as lines:
            entities = sum(1 for _ in lines)
        exports = [run([toolkit, "export", folder / "out", "--out", folder / f"table.{kind}"]) for kind in FORMATS]
    times = [1000 * seconds / requests for seconds in (cost.seconds, cost.cpu_seconds, server_seconds)]
    row(sites, requests, entities, cost.seconds, *times, *(round(one.megabytes) for one in (cost, *exports)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000], help="sizes, up to 3000000")
    parser.add_argument("--sites", type=int, nargs="+", default=[1, 1_000])
    args = parser.parse_args()
    if min(args.sites) < 1 or min(args.pages) < max(args.sites):
        parser.error("give at least one site, and a page for each site")
    # The server needs a socket for each site.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    times = ["seconds", "ms a page", "our CPU ms a page", "server's CPU ms a page"]
    row("sites", "pages", "entities", *times, "peak MB", *(f"{kind} export MB" for kind in FORMATS))
    for sites in args.sites:
        for pages in args.pages:
            measure(args.toolkit, pages, sites)


if __name__ == "__main__":
    main()
