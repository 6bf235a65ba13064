"""Find the detail pages of a site and extract them; train and compare the classifiers that do it.

Keyword arguments have the names and the defaults of the flags of `toolkit`, with `_` for `-`.
"""

from .corpus import Corpus, Page
from .crawling import Crawl, EntityStream, crawl, refresh, stream
from .errors import (
    CheckFailed,
    DifferentCrawl,
    Error,
    Failed,
    FileError,
    GarimpoWarning,
    InputError,
    Interrupted,
    InUse,
    MissingFeature,
    NewerFormat,
    Unreachable,
)
from .evaluation import Evaluation, evaluate
from .fields import read_fields
from .model import Model, train
from .rows import Rows
from .steering import Link, Strategy, Visited

__all__ = [
    "CheckFailed",
    "Corpus",
    "Crawl",
    "DifferentCrawl",
    "EntityStream",
    "Error",
    "Evaluation",
    "Failed",
    "FileError",
    "GarimpoWarning",
    "InUse",
    "InputError",
    "Interrupted",
    "Link",
    "MissingFeature",
    "Model",
    "NewerFormat",
    "Page",
    "Rows",
    "Strategy",
    "Unreachable",
    "Visited",
    "crawl",
    "evaluate",
    "read_fields",
    "refresh",
    "stream",
    "train",
]
