"""Times a crawl of one generated site from Python and from the command line, in turns. Needs the package installed."""

import argparse
import statistics
import sys
from pathlib import Path

from measure import background, row, run, scratch

SCRIPT = "import garimpo, sys; garimpo.crawl(sys.argv[1], sys.argv[2], delay=0, concurrency=4)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--listings", type=int, default=2_000)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    command, python = [], []
    with scratch() as folder:
        run([args.toolkit, "generate", "sites", "--sites", 1, "--listings", args.listings, "--out", folder / "sites"])
        with background([args.toolkit, "serve", folder / "sites/site-001"]) as server:
            assert server.stdout
            url = server.stdout.readline().strip()
            for turn in range(args.rounds):
                flags = ["--delay", "0", "--concurrency", "4"]
                command.append(run([args.toolkit, "crawl", url, *flags, "--out", folder / f"a{turn}"]).seconds)
                python.append(run([sys.executable, "-c", SCRIPT, url, folder / f"b{turn}"]).seconds)
    medians = statistics.median(command), statistics.median(python)
    row("command's seconds", "Python's seconds", "times as long")
    row(*medians, medians[1] / medians[0])


if __name__ == "__main__":
    main()
