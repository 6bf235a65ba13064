"""Your own strategy or scorer in a crawl."""

import heapq
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from .corpus import Page
from .errors import InputError


@dataclass(frozen=True)
class Visited:
    """A page that was fetched, with the detector's verdict as it stands."""

    url: str
    probability: float
    is_new_entity: bool


@dataclass(frozen=True, order=True)
class Link:
    """A link within the crawl's scope. One that was found earlier is less."""

    id: int
    url: str = field(compare=False)
    anchor: str = field(compare=False)
    depth: int = field(compare=False)
    is_pager: bool = field(compare=False)
    source: Visited | None = field(compare=False)
    """Where it was first seen; None for a sitemap."""


class Strategy:
    """Chooses the order of requests on one site. Scope, pace, traps and verdicts stay with the crawler.

    A resumed crawl repeats every call in order, so a strategy has no state to save.
    """

    def offer(self, links: list[Link]) -> None:
        """These may now be chosen. One that `next` gave comes again if it could not be requested yet."""
        raise NotImplementedError

    def next(self) -> Link | None:
        """The offered link to request, or None if none is left."""
        raise NotImplementedError

    def learn(self, pages: list[Visited]) -> None:
        """These were fetched since the last call. Their links are offered next."""


PageScorer: TypeAlias = Callable[[list[Page]], Sequence[float]]
LinkScorer: TypeAlias = Callable[[list[Link]], Sequence[float]]


def _scores(scorer: Callable[[Any], Sequence[float]], items: list[Any]) -> list[float]:
    scores = [float(score) for score in scorer(items)]
    if len(scores) != len(items) or any(map(math.isnan, scores)):
        raise InputError(f"a scorer must give a number for each of the {len(items)} items that it gets")
    return scores


class BestFirst(Strategy):
    """The link with the highest score first; among equals, the one found first."""

    def __init__(self, scorer: LinkScorer) -> None:
        self._scorer = scorer
        self._frontier: list[tuple[float, Link]] = []

    def offer(self, links: list[Link]) -> None:
        for link, score in zip(links, _scores(self._scorer, links), strict=True):
            heapq.heappush(self._frontier, (-score, link))

    def next(self) -> Link | None:
        return heapq.heappop(self._frontier)[1] if self._frontier else None


def driver(make: Callable[[], Strategy], _site: str) -> Callable[[list[Any], list[Any]], int | None]:
    """What the crawler calls for each request, with all that has happened since the last."""
    strategy = make()

    def step(pages: list[Any], links: list[Any]) -> int | None:
        if pages:
            strategy.learn([Visited(*page) for page in pages])
        if links:
            strategy.offer([Link(*link[:-1], source=link[-1] and Visited(*link[-1])) for link in links])  # type: ignore[misc]
        chosen = strategy.next()
        return None if chosen is None else chosen.id

    return step


class PageBatcher:
    """The crawler's threads each bring a page. Those that come during a call of the scorer share the next."""

    def __init__(self, scorer: PageScorer) -> None:
        self._scorer, self._turn = scorer, threading.Lock()
        self._waiting: list[tuple[Page, Future[float]]] = []

    def __call__(self, url: str, html: bytes) -> float:
        own: Future[float] = Future()
        self._waiting.append((Page(html, url), own))
        with self._turn:
            if not own.done():
                self._score([self._waiting.pop(0) for _ in range(len(self._waiting))])
        return own.result()

    def _score(self, batch: list[tuple[Page, Future[float]]]) -> None:
        try:
            for (_, future), score in zip(batch, _scores(self._scorer, [page for page, _ in batch]), strict=True):
                future.set_result(score)
        except BaseException as error:  # noqa: BLE001
            for _, future in batch:
                future.set_exception(error)
