"""Crawls saved sites behind nginx with `toolkit` and with Scrapy, breadth-first, 16 requests in flight.

PEER is a Scrapy script that takes a URL and a number of requests in flight. It is run with this
Python. Pages are the HTML responses with status 200 in nginx's own log.
"""

import argparse
import json
import socket
import sys
import time
from pathlib import Path

from measure import Command, background, row, run, scratch

IN_FLIGHT = 16
CONFIG = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/error.log;
events {{}}
http {{
    log_format brief '$status $sent_http_content_type'; access_log {folder}/access.log brief;
    default_type text/html; sendfile on; keepalive_requests 100000;
    server {{ listen 127.0.0.1:{port}; root "{root}"; try_files $uri $uri/ $uri.html =404; }}
}}
"""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def crawl(site: Path, port: int, command: Command) -> tuple[int, float]:
    """The pages served while the command ran, and its seconds."""
    with scratch() as folder:
        config = folder / "nginx.conf"
        config.write_text(CONFIG.format(folder=folder, port=port, root=(site / "root").resolve()))
        with background(["nginx", "-c", config]) as nginx:
            while not (folder / "nginx.pid").exists():
                if nginx.poll() is not None:
                    sys.exit(f"nginx did not start on port {port}")
                time.sleep(0.01)
            seconds = run(command).seconds
        return (folder / "access.log").read_text().count("200 text/html"), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("peer", type=Path)
    parser.add_argument("sites", type=Path, nargs="+")
    args = parser.parse_args()
    results = []
    row("site", "our pages", "our pages a second", "Scrapy's pages", "its pages a second", "times")
    for site in args.sites:
        port, about = free_port(), json.loads((site / "site.json").read_text())
        url = f"http://127.0.0.1:{port}{about['start_path']}"
        model = "products" if about.get("vertical") == "shop" else "real-estate"
        # Scrapy has no guards, and the two should fetch the same pages.
        flags = ["--strategy", "bfs", "--no-guards", "--model", model, "--delay", "0", "--concurrency", str(IN_FLIGHT)]
        with scratch() as out:
            ours = crawl(site, port, [args.toolkit, "crawl", url, *flags, "--out", out])
        results.append(ours + crawl(site, port, [sys.executable, args.peer, url, IN_FLIGHT]))
        compare(site.name, *results[-1])
    compare("all", *(sum(column) for column in zip(*results)))


def compare(name: str, pages: float, seconds: float, peer_pages: float, peer_seconds: float) -> None:
    ours, theirs = pages / seconds, peer_pages / peer_seconds
    row(name, pages, round(ours), peer_pages, round(theirs), ours / theirs)


if __name__ == "__main__":
    main()
