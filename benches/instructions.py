"""Counts the instructions that `toolkit` spends on one page, with valgrind.

Unlike a time, the count hardly moves with the load of the machine. Each command runs on a quarter
of the pages and on all of them, and the difference leaves out start-up. Compare only builds of the
same profile, on the same pages. `crawl` always runs on a generated site.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import Command, background, row, run, scratch

COMMANDS = ["predict", "fields", "crawl"]
# Idle threads spin, for a number of instructions that differs from run to run.
ONE_THREAD = ["env", "RAYON_NUM_THREADS=1", "TOKIO_WORKER_THREADS=1"]
FIRST_ONE_IN = 4


def count(command: Command) -> int:
    with scratch() as folder:
        counts = folder / "counts"
        run(
            [
                *ONE_THREAD,
                "valgrind",
                "--tool=cachegrind",
                "--cache-sim=no",
                f"--cachegrind-out-file={counts}",
                *command,
            ]
        )
        return int(counts.read_text().rpartition("summary:")[2])


def sample(folder: Path, size: int) -> list[Path]:
    """Pages from all over the folder, in an order whose first quarter is from all over it too."""
    found = sorted(page for page in folder.resolve().rglob("*.htm*") if page.is_file())
    if len(found) < FIRST_ONE_IN:
        sys.exit(f"{folder} has fewer than {FIRST_ONE_IN} HTML files")
    size = min(size, len(found))
    return [found[place * len(found) // size] for place in sorted(range(size), key=lambda place: place % FIRST_ONE_IN)]


def read(toolkit: Path, command: str, pages: list[Path], size: int) -> tuple[int, int]:
    """The pages read, and the instructions."""
    return size, count([toolkit, command, *pages[:size]])


def crawl(toolkit: Path, url: str, size: int) -> tuple[int, int]:
    """The pages requested, and the instructions."""
    with scratch() as out:
        # Under valgrind, a request can outlast the default timeout.
        flags = ["--max-pages", str(size), "--delay", "0", "--timeout", "120"]
        instructions = count([toolkit, "crawl", url, *flags, "--out", out])
        return json.loads((out / "summary.json").read_text())["totals"][0]["requests"], instructions


def report(command: str, measure: Callable[[int], tuple[int, int]], size: int) -> int:
    """Prints a row, and gives the instructions for a page."""
    (few, less), (many, more) = measure(size // FIRST_ONE_IN), measure(size)
    if many <= few:
        sys.exit(f"{command} stopped after {many} pages")
    each = (more - less) // (many - few)
    row(command, many - few, f"{each:,}", f"{less - few * each:,}")
    return each


def measure(command: str, toolkit: Path, corpus: Path | None, size: int) -> int:
    with scratch() as folder:
        if command == "crawl":
            run([toolkit, "generate", "sites", "--sites", 1, "--listings", size, "--out", folder])
            with background([toolkit, "serve", *folder.glob("site-*")]) as server:
                assert server.stdout
                return report(command, partial(crawl, toolkit, server.stdout.readline().strip()), size)
        if corpus is None:
            run([toolkit, "generate", "corpus", "--sites", 10, "--pages", size // 10 + 2, "--out", folder])
        pages = sample(corpus or folder, size)
        return report(command, partial(read, toolkit, command, pages), len(pages))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("folder", type=Path, nargs="?", help="saved pages, at any depth (default: generated ones)")
    parser.add_argument("--pages", type=int, help="how many to take (default: 200, or 40 with a folder)")
    parser.add_argument("--only", nargs="+", choices=COMMANDS, help="default: all, or with a folder all but crawl")
    parser.add_argument("--at-most", type=int, metavar="N", help="exit 1 if a command spends more on a page")
    args = parser.parse_args()
    # Real pages are far heavier than generated ones.
    size = args.pages if args.pages is not None else 40 if args.folder else 200
    if size < FIRST_ONE_IN:
        parser.error(f"--pages must be at least {FIRST_ONE_IN}")
    if not shutil.which("valgrind"):
        sys.exit("valgrind is not installed")
    commands = args.only or [name for name in COMMANDS if not (args.folder and name == "crawl")]
    row("command", "pages counted", "instructions a page", "start-up")
    counts = {name: measure(name, args.toolkit.resolve(), args.folder, size) for name in commands}
    if args.at_most is not None and (over := [name for name, each in counts.items() if each > args.at_most]):
        sys.exit(f"over {args.at_most:,} instructions a page: {', '.join(over)}")


if __name__ == "__main__":
    main()
