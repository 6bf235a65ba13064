"""The keyword arguments, for editors and type checkers. `toolkit SUBCOMMAND --help` describes each.

A switch is a bool, a time is in seconds, and a flag that may be repeated takes one value or a list.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias, TypedDict

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Names: TypeAlias = str | Sequence[str]

# They take a value, where the other bools are switches.
VALUED_BOOLS = {"changing_focus"}
# What stands between a key and its value, for a flag that may be given as a dict.
JOINERS = {"header": ": "}


class CrawlFlags(TypedDict, total=False):
    settings: PathLike
    refresh: bool
    check: bool
    warc: bool
    seeds: PathLike
    examples: PathLike
    language: str
    detector: str
    changing_focus: bool
    penalties: PathLike
    no_guards: bool
    no_sitemaps: bool
    without: Names
    seed: int
    compare_baseline: bool
    compare: Names
    truth: PathLike
    max_pages: int
    max_total: int
    max_time: float
    stop_when_dry: int | bool
    exhaustive: bool
    sites_at_once: int
    scope: str
    include: Names
    exclude: Names
    allow_private: bool
    delay: float
    concurrency: int
    max_in_flight: int
    max_per_address: int
    user_agent: str
    header: Names | Mapping[str, str]
    proxy: str
    timeout: float
    max_body: int
    render: bool
    chromium: PathLike
    replay: PathLike
    like: Paths
    thesaurus: PathLike
    encoder: PathLike
    searxng: str
    mediawiki: str
    query_terms: int
    search_results: int


class CorpusFlags(TypedDict, total=False):
    positive: str
    label_column: str
    path_column: str
    url_column: str
    anchor_column: str
    site_column: str
    group_column: str
    split_column: str


class FitFlags(CorpusFlags, total=False):
    without: Names
    min_frequency: int
    no_log_smoothing: bool
    top_features: int
    set: Names | Mapping[str, object]
    tune: bool
    weka: bool
    solver: str
    seed: int


class TrainFlags(FitFlags, total=False):
    features: str
    learner: str
    link_learner: str


class EvalFlags(FitFlags, total=False):
    task: Names
    features: Names
    learner: Names
    model: PathLike
    predictions: Names | Mapping[str, PathLike]
    pair: Names
    folds: int
    test_fraction: float
    balance: bool
    repeats: int
    random_split: bool
    on_training: bool
    data: PathLike
    check: bool
    floor: Names | Mapping[str, float]


class FieldFlags(CorpusFlags, total=False):
    examples: PathLike
    explain: bool
    text_only: bool
    declared_only: bool


def words(arguments: object, flags: Mapping[str, object]) -> list[str]:
    """As a shell would pass them. None and False leave a flag out."""
    written = []
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool) and name not in VALUED_BOOLS:
            written += [flag] * value
        elif isinstance(value, Mapping):
            written += [f"{flag}={key}{JOINERS.get(name, '=')}{_text(each)}" for key, each in value.items()]
        else:
            written += [f"{flag}={each}" for each in _texts(value)]
    return [*written, "--", *_texts(arguments)]


def _texts(value: object) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_text(each) for each in value]
    return [] if value is None else [_text(value)]


def _text(value: object) -> str:
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    return str(value).lower() if isinstance(value, bool) else str(value)
