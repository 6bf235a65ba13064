"""Crawls saved sites behind nginx with `toolkit` and with its peers, breadth-first, 16 requests in flight.

Scrapy is run with this Python. Pages are the HTML responses with status 200 in nginx's own log. Times are of whole
processes, so start-up weighs on small sites.
"""

import argparse
import json
import socket
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from measure import PEERS, Command, background, children_cpu_seconds, row, run, scratch

IN_FLIGHT = 16
OURS, SCRAPY = "toolkit", "Scrapy"
# nginx has one thread. Busier than this, it may be what a crawler waits for.
MOST_BUSY = 0.5
CONFIG = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/error.log;
events {{}}
http {{
    log_format brief '$status $sent_http_content_type'; access_log {folder}/access.log brief;
    default_type text/html; sendfile on; keepalive_requests 100000;
    server {{ listen 127.0.0.1:{port}; root "{root}"; try_files $uri $uri/ $uri.html =404; }}
}}
"""


@dataclass(frozen=True)
class Crawl:
    pages: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    server_seconds: float = 0

    def __add__(self, other: "Crawl") -> "Crawl":
        return Crawl(
            self.pages + other.pages,
            self.seconds + other.seconds,
            self.cpu_seconds + other.cpu_seconds,
            self.server_seconds + other.server_seconds,
        )

    @property
    def rate(self) -> float:
        return self.pages / self.seconds


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def crawl(site: Path, port: int, command: Command) -> Crawl:
    before = children_cpu_seconds()
    with scratch() as folder:
        config = folder / "nginx.conf"
        config.write_text(CONFIG.format(folder=folder, port=port, root=(site / "root").resolve()))
        with background(["nginx", "-c", config]) as nginx:
            while not (folder / "nginx.pid").exists():
                if nginx.poll() is not None:
                    sys.exit(f"nginx did not start on port {port}")
                time.sleep(0.01)
            cost = run(command)
        pages = (folder / "access.log").read_text().count("200 text/html")
    if not pages:
        sys.exit(f"{command[0]} fetched no page of {site}")
    return Crawl(pages, cost.seconds, cost.cpu_seconds, children_cpu_seconds() - before - cost.cpu_seconds)


def race(site: Path, args: argparse.Namespace) -> dict[str, Crawl]:
    """Each crawler's median round on one site."""
    port, about = free_port(), json.loads((site / "site.json").read_text())
    url = f"http://127.0.0.1:{port}{about['start_path']}"
    model = "products" if about.get("vertical") == "shop" else "real-estate"
    # The peers have no guards and read no sitemaps, and all should fetch the same pages.
    method = ["--strategy", "bfs", "--no-guards", "--no-sitemaps", "--model", model]
    flags = [*method, "--delay", "0", "--concurrency", str(IN_FLIGHT)]
    rounds: dict[str, list[Crawl]] = {}
    # The crawlers take turns, so that a slow moment of the machine falls on all of them.
    for turn in range(args.rounds):
        with scratch() as out:
            commands: dict[str, Command] = {OURS: [args.toolkit, "crawl", url, *flags, "--out", out]}
            if args.spider:
                commands["spider"] = [args.spider, url, IN_FLIGHT]
            if args.floor:
                commands["floor"] = [args.floor, url, IN_FLIGHT]
            # One round of Scrapy is long enough to be steady.
            if turn == 0:
                commands[SCRAPY] = [sys.executable, PEERS / "scrapy_site.py", url, IN_FLIGHT]
            for name, command in commands.items():
                rounds.setdefault(name, []).append(crawl(site, port, command))
    return {name: sorted(runs, key=lambda one: one.rate)[(len(runs) - 1) // 2] for name, runs in rounds.items()}


def compare(site: str, crawls: dict[str, Crawl]) -> None:
    for name, one in crawls.items():
        busy = one.server_seconds / one.seconds
        server = f"{busy:.0%}" + (" (may be the limit)" if busy > MOST_BUSY else "")
        cpu = 1000 * one.cpu_seconds / one.pages
        row(site, name, one.pages, round(one.rate), crawls[OURS].rate / one.rate, cpu, server)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--spider", type=Path, help="peers/spider, built: only finds links")
    parser.add_argument("--floor", type=Path, help="crates/fetch/examples/floor.rs, built: only fetches and tokenises")
    parser.add_argument("--rounds", type=int, default=3, help="runs of all but Scrapy; the median counts (default: 3)")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    totals: dict[str, Crawl] = {}
    row("site", "crawler", "pages", "pages a second", "our rate over its", "CPU ms a page", "nginx busy")
    for site in args.sites:
        crawls = race(site, args)
        compare(site.name, crawls)
        totals = {name: totals.get(name, Crawl()) + one for name, one in crawls.items()}
    compare("all", totals)


if __name__ == "__main__":
    main()
