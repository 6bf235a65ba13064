import asyncio
import json
import os
import re
import signal
import threading

import garimpo
import pytest
from garimpo import crawling, flags


def timeless(entities):
    return [{**entity, "first_seen": "", "last_seen": ""} for entity in entities]


@pytest.fixture(scope="module")
def expected(toolkit, site, tmp_path_factory):
    out = tmp_path_factory.mktemp("command")
    toolkit("crawl", site, "--delay", 0, "--out", out)
    entities = timeless(map(json.loads, (out / "entities.jsonl").read_text().splitlines()))
    assert len(entities) >= 15
    return entities


def test_a_crawl_inside_an_event_loop_gives_the_command_s_entities(site, expected, tmp_path):
    async def cell():
        return garimpo.crawl([site], tmp_path, delay=0, model=garimpo.Model(), header={"X-Team": "a"})

    found = asyncio.run(cell())
    assert timeless(found.entities) == expected
    prices = [entity["price"] for entity in expected]
    assert found.to_polars()["price"].to_list() == prices
    assert found.to_pandas()["price"].sum() == sum(filter(None, prices))
    assert (found.changes, garimpo.refresh(tmp_path, check=True).changes) == (None, [])


def test_ctrl_c_stops_a_crawl_that_then_resumes(site, expected, tmp_path):
    # A shell starts a background job with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can only fire if the crawl leaves the interpreter free.
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        garimpo.crawl(site, tmp_path, delay=5)
    assert json.loads((tmp_path / "summary.json").read_text())["sites"][0]["stopped"] == "interrupted"
    assert timeless(garimpo.crawl(site, tmp_path, delay=0).entities) == expected


def test_entities_arrive_before_the_crawl_ends(site, expected, tmp_path):
    for first in garimpo.stream(site, tmp_path, delay=0.05):
        assert first["url"].startswith(site)
        break
    assert len((tmp_path / "entities.jsonl").read_text().splitlines()) < len(expected)
    entities = garimpo.stream(site, tmp_path, delay=0)
    ids = [entity["id"] for entity in entities]
    assert sorted(ids) == sorted(entity["id"] for entity in expected + entities.withdrawn)
    assert timeless(entities.result.entities) == expected


class DepthFirst(garimpo.Strategy):
    def __init__(self):
        self.stack = []

    def offer(self, links):
        self.stack += links

    def next(self):
        return self.stack.pop() if self.stack else None


def test_own_strategies_steer_beside_the_baseline(site, tmp_path):
    batches = []

    def first_found(links):
        batches.append(len(links))
        return [0] * len(links)

    def order(name, **own):
        found = garimpo.crawl(
            site, tmp_path / name, delay=0, max_pages=12, no_sitemaps=True, compare_baseline=True, **own
        )
        assert [row["run"] for row in found.strategies] == ["custom", "baseline"]
        return [
            [page["url"] for page in garimpo.Rows.read(found.folder / run / "pages.jsonl")] for run in (".", "baseline")
        ]

    own, baseline = order("flat", link_scorer=first_found)
    assert own == baseline and max(batches) > 3
    assert order("deep", strategy=DepthFirst)[0] != baseline


@pytest.mark.parametrize("hook", ["link_scorer", "page_scorer"])
def test_an_exception_in_a_scorer_comes_back_and_the_crawl_resumes(hook, site, tmp_path):
    model, calls, mine = garimpo.Model(), [], ZeroDivisionError("mine")

    def score(items):
        return [model.score_page(each.html, each.url) if hook == "page_scorer" else len(each.url) for each in items]

    def failing(items):
        calls.append(items)
        if len(calls) == 5:
            raise mine
        return score(items)

    with pytest.raises(ZeroDivisionError) as raised:
        garimpo.crawl(site, tmp_path / "cut", delay=0, **{hook: failing})
    assert raised.value is mine and len(calls) == 5
    resumed, whole = (garimpo.crawl(site, tmp_path / name, delay=0, **{hook: score}) for name in ("cut", "whole"))
    assert whole.entities and timeless(resumed.entities) == timeless(whole.entities)
    assert (resumed.folder / "pages.jsonl").read_text() == (whole.folder / "pages.jsonl").read_text()


def test_errors_have_their_own_classes(site, tmp_path):
    with pytest.raises(garimpo.InputError, match="max-pages"):
        garimpo.crawl(site, tmp_path, max_page=3)
    with pytest.raises(garimpo.InputError, match="from 0 to 1"):
        garimpo.crawl(site, tmp_path / "odds", delay=0, page_scorer=lambda pages: [7] * len(pages))
    with pytest.warns(garimpo.GarimpoWarning):
        garimpo.crawl(site, tmp_path / "a", delay=0, max_pages=1, page_scorer=lambda pages: [0] * len(pages))
    with pytest.raises(garimpo.DifferentCrawl) as raised:
        garimpo.crawl(site, tmp_path / "a", delay=0)
    assert "model" in raised.value.difference
    (tmp_path / "bad.csv").write_text("path,label\na.html,maybe\n")
    with pytest.raises(garimpo.FileError) as raised:
        garimpo.train(tmp_path / "bad.csv")
    assert raised.value.line == 2


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        ("crawl", crawling.CrawlOptions),
        ("train", flags.TrainFlags),
        ("eval", flags.EvalFlags),
        ("fields", flags.FieldFlags),
    ],
)
def test_the_typed_keywords_are_the_command_s_flags(toolkit, command, keywords):
    listed = set(re.findall(r"^ {6}--([a-z-]+)", toolkit(command, "--help"), re.MULTILINE)) - {"out"}
    assert {name.replace("-", "_") for name in listed} == keywords.__optional_keys__ - {"link_scorer", "page_scorer"}
