"""Crawls a generated site whose every page has a thousand new links, for a topic and breadth-first."""

import argparse
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import Command, row, run, scratch

LINKS_A_PAGE = 1_000
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtv" for vowel in "aiou"]
WORDS = [first + second + "k" for first in SYLLABLES for second in SYLLABLES]


def words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        rng = random.Random(self.path)
        links = (
            f"<a href=/{rng.getrandbits(48)}/{words(rng, 1)}>{words(rng, 2)}</a> {words(rng, 4)} "
            for _ in range(LINKS_A_PAGE)
        )
        body = f"<title>{words(rng, 3)}</title><p>{''.join(links)}".encode()
        self.send_response(404 if self.path == "/robots.txt" else 200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[100, 1_000])
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    row("strategy", "pages", "links waiting", "CPU ms a page", "peak MB")
    for pages in args.pages:
        for strategy in ["bfs", "topic"]:
            with scratch() as folder:
                (folder / "example.txt").write_text(words(random.Random(0), 300))
                topic: Command = ["--like", folder / "example.txt", "--language", "en", "--strategy", strategy]
                flags: Command = ["--max-total", pages, "--delay", "0", "--out", folder / "out"]
                cost = run([args.toolkit, "crawl", f"127.0.0.1:{server.server_port}", *topic, *flags])
                waiting = json.loads((folder / "out/summary.json").read_text())["totals"][0]["unvisited"]
            row(strategy, pages, waiting, 1000 * cost.cpu_seconds / pages, round(cost.megabytes))


if __name__ == "__main__":
    main()
