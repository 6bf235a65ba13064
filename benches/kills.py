"""Kills `toolkit` at seeded random moments of a crawl, a refresh and an export of generated sites.

After each kill the same command is run again, and may be killed again. Its files must then be
those of a run that was never killed, but for their times. Exits with 1 if any differ.
"""

import argparse
import csv
import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from measure import Command, background, row, run, scratch

TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
TABLES = ["table.csv", "table.parquet", "table.sqlite"]
KILLS_A_RUN = 4


@dataclass(frozen=True)
class Job:
    name: str
    # The folder that it starts from, if any.
    before: Path | None
    command: Callable[[Path], Command]
    kills: int


def contents(file: Path) -> object:
    if file.name == "table.sqlite":
        with closing(sqlite3.connect(file)) as database:
            return [TIME.sub("", line) for line in database.iterdump()]
    if file.name == "sites.csv":
        with file.open(newline="", encoding="utf-8") as lines:
            return [{**site, "last_seen": ""} for site in csv.DictReader(lines)]
    if file.suffix == ".json":
        return json.loads(TIME.sub("", file.read_text(encoding="utf-8")))
    if file.suffix in (".jsonl", ".csv"):
        return TIME.sub("", file.read_text(encoding="utf-8"))
    # The store and the reports need only be there.
    return file.read_bytes() if file.suffix == ".parquet" else None


def files(folder: Path) -> dict[str, object]:
    return {str(file.relative_to(folder)): contents(file) for file in folder.rglob("*") if file.is_file()}


def lay_out(job: Job, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if job.before:
        shutil.copytree(job.before, folder)


def kill_after(command: Command, seconds: float) -> bool:
    """Whether it was still running."""
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        time.sleep(seconds)
        job.kill()
        return job.wait() < 0


def trial(job: Job, folder: Path, rng: random.Random) -> int:
    """Prints the job's row, leaves the unkilled run's files in `folder`, and gives the runs that differ."""
    lay_out(job, folder)
    seconds, expected = run(job.command(folder)).seconds, files(folder)
    killed, kills, runs, wrong = folder.with_name("killed"), 0, 0, 0
    while kills < job.kills:
        lay_out(job, killed)
        for _ in range(min(KILLS_A_RUN, job.kills - kills)):
            if not kill_after(job.command(killed), rng.uniform(0, seconds)):
                break
            kills += 1
        else:
            run(job.command(killed))
        found, runs = files(killed), runs + 1
        if differing := [name for name in expected | found if expected.get(name, ()) != found.get(name, ())]:
            print(f"{job.name}, run {runs}:", *differing, file=sys.stderr)
            wrong += 1
    row(job.name, kills, runs, wrong)
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--kills", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, each = random.Random(args.seed), args.kills // 10
    with scratch() as folder:
        generate = [args.toolkit, "generate", "sites", "--sites", 2, "--listings", 12, "--out", folder / "sites"]
        run([*generate, "--week", 1])
        with background([args.toolkit, "serve", *sorted(folder.glob("sites/site-*"))]) as server:
            assert server.stdout
            starts = [server.stdout.readline().strip() for _ in range(2)]
            crawl = [args.toolkit, "crawl", *starts, "--delay", 0, "--out"]
            first, second = folder / "first", folder / "second"
            row("command", "kills", "runs", "runs that ended with other files")
            wrong = trial(Job("crawl", None, lambda out: [*crawl, out], args.kills - 7 * each), first, rng)
            run([args.toolkit, "export", first, "--out", first / "table.sqlite"])
            run([*generate, "--week", 2])
            wrong += trial(Job("refresh", first, lambda out: [*crawl, out, "--refresh"], 4 * each), second, rng)
        for table in TABLES:

            def export(out: Path, table: str = table) -> Command:
                return [args.toolkit, "export", out, "--out", out / table]

            wrong += trial(Job(f"export to {table}", second, export, each), folder / "exported", rng)
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
