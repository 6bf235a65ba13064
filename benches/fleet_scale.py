"""Sites a minute for growing numbers of fleet workers, on generated sites that answer slowly.

A local crawl with one worker's room is timed beside them. Needs nats-server on PATH.
"""

import argparse
import asyncio
import json
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from measure import Command, Cost, background, row, run, scratch


async def answer_late(port: int, seconds: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, asyncio.IncompleteReadError):
        head = await reader.readuntil(b"\r\n\r\n")
        await asyncio.sleep(seconds)
        answer, site = await asyncio.open_connection("127.0.0.1", port)
        site.write(head[:-2] + b"Connection: close\r\n\r\n")
        writer.write(await answer.read())
        site.close()
    writer.close()


def slow_fronts(urls: list[str], seconds: float) -> list[str]:
    """For each URL, another that gives the same answers `seconds` later."""
    loop = asyncio.new_event_loop()
    answers = (partial(answer_late, urlsplit(url).port or 80, seconds) for url in urls)
    servers = [loop.run_until_complete(asyncio.start_server(answer, "127.0.0.1", 0)) for answer in answers]
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return [f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/" for server in servers]


@contextmanager
def nats_server(folder: Path) -> Iterator[str]:
    log = folder / "nats.log"
    log.touch()
    with background(["nats-server", "-js", "-a", "127.0.0.1", "-p", "-1", "-sd", folder, "-l", log]) as server:
        while not (found := re.search(r"client connections on (\S+)\n.*ready", log.read_text(), re.DOTALL)):
            if server.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.1)
        yield f"nats://{found[1]}"


def report(name: str, seconds: float, costs: list[Cost], out: Path) -> None:
    summary = json.loads((out / "summary.json").read_text())
    totals, sites = summary["totals"][0], len(summary["sites"])
    cpu = 1000 * sum(cost.cpu_seconds for cost in costs) / totals["requests"]
    peak = max(cost.megabytes for cost in costs)
    row(name, seconds, round(60 * sites / seconds), totals["entities"], cpu, round(peak))


def time_fleet(toolkit: Path, flags: Command, workers: int, folder: Path) -> None:
    folder.mkdir()
    with nats_server(folder) as url:
        run([toolkit, "fleet", "submit", *flags, "--server", url])
        start = time.perf_counter()
        with ThreadPoolExecutor(workers) as pool:
            costs = list(pool.map(run, [[toolkit, "fleet", "work", "--until-empty", "--server", url]] * workers))
        seconds = time.perf_counter() - start
        run([toolkit, "fleet", "collect", "--out", folder / "out", "--server", url])
    report(f"fleet of {workers}", seconds, costs, folder / "out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--sites", type=int, default=32)
    parser.add_argument("--pages", type=int, default=10, help="of each site")
    parser.add_argument("--latency", type=float, default=0.5, help="seconds for each answer")
    parser.add_argument("--sites-at-once", type=int, default=4, help="for each worker")
    args = parser.parse_args()
    with scratch() as folder:
        size = ["--sites", str(args.sites), "--listings", str(args.pages)]
        run([args.toolkit, "generate", "sites", *size, "--out", folder / "sites"])
        with background([args.toolkit, "serve", *sorted(folder.glob("sites/site-*"))]) as server:
            assert server.stdout
            urls = [server.stdout.readline() for _ in range(args.sites)]
            (folder / "seeds.txt").write_text("\n".join(slow_fronts(urls, args.latency)))
            flags: list[str | int | Path] = ["--seeds", folder / "seeds.txt", "--delay", "0", "--max-pages", args.pages]
            flags += ["--sites-at-once", args.sites_at_once]
            row("crawl", "seconds", "sites a minute", "entities", "CPU ms a page", "peak MB")
            local = run([args.toolkit, "crawl", *flags, "--out", folder / "local"])
            report("local", local.seconds, [local], folder / "local")
            for workers in args.workers:
                time_fleet(args.toolkit, flags, workers, folder / f"fleet-{workers}")


if __name__ == "__main__":
    main()
