"""Crawls growing numbers of generated pages, on one site and spread over many, with default flags."""

import argparse
import json
import resource
from pathlib import Path

from measure import background, row, run, scratch

# A generated site has over three pages for each listing.
PAGES_A_LISTING = 3


def measure(toolkit: Path, pages: int, sites: int) -> None:
    with scratch() as folder:
        size = ["--sites", str(sites), "--listings", str(max(pages // sites // PAGES_A_LISTING, 10))]
        run([toolkit, "generate", "sites", *size, "--out", folder / "sites"])
        with background([toolkit, "serve", *sorted(folder.glob("sites/site-*"))]) as server:
            assert server.stdout
            (folder / "seeds.txt").write_text("".join(server.stdout.readline() for _ in range(sites)))
            flags = ["--max-pages", str(pages // sites), "--delay", "0", "--concurrency", "4"]
            cost = run([toolkit, "crawl", "--seeds", folder / "seeds.txt", *flags, "--out", folder / "out"])
        requests = json.loads((folder / "out/summary.json").read_text())["totals"][0]["requests"]
    row(sites, requests, cost.seconds, 1000 * cost.seconds / requests, round(cost.megabytes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--sites", type=int, nargs="+", default=[1, 1_000])
    args = parser.parse_args()
    # The server needs a socket for each site.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    row("sites", "pages", "seconds", "ms a page", "peak MB")
    for sites in args.sites:
        for pages in args.pages:
            measure(args.toolkit, pages, sites)


if __name__ == "__main__":
    main()
