"""Crawls and refreshes."""

import json
import queue
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from . import _native
from ._jobs import POLL_SECONDS, Job, warn
from .errors import InputError
from .flags import CrawlFlags, PathLike, words
from .model import Model
from .rows import Rows
from .steering import BestFirst, LinkScorer, PageBatcher, PageScorer, Strategy, driver

if TYPE_CHECKING:
    import pandas
    import polars


class CrawlOptions(CrawlFlags, total=False):
    model: Model | PathLike
    strategy: str | Callable[[], Strategy]
    link_scorer: LinkScorer
    page_scorer: PageScorer


class Crawl:
    """What a crawl found. `folder` has all the files of `toolkit crawl`."""

    entities: Rows
    """The lines of entities.jsonl."""
    documents: Rows
    """With `like`, the lines of documents.jsonl."""
    changes: Rows | None
    """After a refresh, the lines of changes.jsonl."""
    sites: Rows
    """For each site and strategy: requests, entities, `coverage` and `doubts`, as in summary.json."""
    strategies: Rows
    """Each strategy over all sites, the crawl's own first."""
    requests: int
    warnings: list[str]

    def __init__(self, folder: PathLike, outcome: str) -> None:
        found, self.folder = json.loads(outcome), Path(folder)
        summary = json.loads((self.folder / "summary.json").read_bytes())
        self.entities, self.documents = (
            Rows.read(self.folder / name) for name in ("entities.jsonl", "documents.jsonl")
        )
        self.changes = Rows.read(self.folder / "changes.jsonl") if found["has_changes"] else None
        self.sites, self.strategies = Rows(summary["sites"]), Rows(summary["totals"])
        self.requests, self.warnings, self._summary = found["requests"], found["warnings"], str(found["summary"])
        self.report = self.folder / "report.html"
        warn(self.warnings)

    def to_pandas(self) -> "pandas.DataFrame":
        """The entities, or a topic crawl's documents."""
        return (self.entities or self.documents).to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        """The entities, or a topic crawl's documents."""
        return (self.entities or self.documents).to_polars()

    def __repr__(self) -> str:
        return self._summary


def crawl(urls: str | Iterable[str] | None, out: PathLike, **flags: Unpack[CrawlOptions]) -> Crawl:
    """Crawls into the folder `out`, as `toolkit crawl` does. After Ctrl-C or an exception, the same call resumes.

    `model` may be a `Model`. To steer, give `strategy` a class or a function that makes a `Strategy` for each
    site, or give `link_scorer` a function from links to scores. `page_scorer`, a function from pages to
    probabilities, takes the place of the model's detector.
    """
    return Crawl(out, _start(urls, out, dict(flags)).result())


def refresh(out: PathLike, urls: str | Iterable[str] | None = None, **flags: Unpack[CrawlOptions]) -> Crawl:
    """Visits the sites again, and gives the `changes`. With no `urls`, it repeats the last visit's settings."""
    return Crawl(out, _start(urls, out, {**flags, "refresh": True}).result())


class EntityStream:
    """Yields entities as a crawl finds them. Leaving the loop stops the crawl.

    An entity is provisional until the crawl ends: later pages may correct, merge or withdraw it. Those of the
    final table that were not yet yielded come last.
    """

    result: Crawl | None = None
    """Once the crawl has ended. Its `entities` have the last word."""
    withdrawn: Rows
    """Those that were yielded, and are not in the final table."""

    def __init__(self, urls: str | Iterable[str] | None, out: PathLike, flags: dict[str, Any]) -> None:
        self._arguments, self.withdrawn = (urls, out, flags), Rows()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        arrivals: queue.SimpleQueue[str] = queue.SimpleQueue()
        seen: dict[str, dict[str, Any]] = {}
        job = _start(*self._arguments, watcher=arrivals.put)
        try:
            while not (job.future.done() and arrivals.empty()):
                with suppress(queue.Empty):
                    entity = json.loads(arrivals.get(timeout=POLL_SECONDS))
                    if seen.setdefault(entity["id"], entity) is entity:
                        yield entity
        finally:
            job.stop()
        self.result = Crawl(self._arguments[1], job.result())
        late = [entity for entity in self.result.entities if seen.pop(entity["id"], None) is None]
        self.withdrawn = Rows(seen.values())
        if seen:
            warn([f"{len(seen)} of the entities yielded are not in the final table; see `withdrawn` and `result`"])
        yield from late


def stream(urls: str | Iterable[str] | None, out: PathLike, **flags: Unpack[CrawlOptions]) -> EntityStream:
    """As `crawl`, but to be iterated: the crawl starts with the loop."""
    return EntityStream(urls, out, dict(flags))


def _start(
    urls: object, out: PathLike, flags: dict[str, Any], watcher: Callable[[str], None] | None = None
) -> Job[str]:
    flags = {**flags, "out": out}
    link_scorer, page_scorer = flags.pop("link_scorer", None), flags.pop("page_scorer", None)
    if link_scorer and flags.get("strategy"):
        raise InputError("`link_scorer` is a strategy of its own; leave out `strategy`")
    make = partial(BestFirst, link_scorer) if link_scorer else None
    if callable(flags.get("strategy")):
        make = flags.pop("strategy")
    model = flags.pop("model")._native if isinstance(flags.get("model"), Model) else None
    hooks = (partial(driver, make) if make else None, page_scorer and PageBatcher(page_scorer), watcher)
    arguments = words(urls, flags)
    return Job(lambda cancel: _native.run_crawl(arguments, model, hooks, cancel))
