"""Labelled pages in memory, for methods of your own."""

import json
from dataclasses import dataclass, field
from typing import Unpack

from . import _native
from ._jobs import warn
from .flags import CorpusFlags, Paths, words


@dataclass(frozen=True)
class Page:
    """What a classifier may read of a page, and of a link to it."""

    html: bytes = field(default=b"", repr=False)
    url: str | None = None
    anchor: str | None = None
    site: str = ""
    group: str = ""
    """The sites that share its template."""


class Corpus:
    """The rows of a manifest: `pages` is scikit-learn's X, `labels` its y, and `groups` its groups.

    A label is 1 for an entity and 0 for any other page or, with more than two classes, the class's name.
    A row whose page is missing or cannot be read has empty `html`.
    """

    def __init__(self, sources: Paths, **flags: Unpack[CorpusFlags]) -> None:
        found, warnings = _native.read_corpus(words(sources, flags))
        warn(warnings)
        rows = [(html or b"", json.loads(rest)) for html, rest in found]
        self.pages = [Page(html, row["url"], row["anchor"], row["site"], row["group"]) for html, row in rows]
        self.labels: list[int | str] = [row["label"] for _, row in rows]
        self.groups: list[str] = [row["group"] for _, row in rows]
        self.paths: list[str | None] = [row["path"] for _, row in rows]
        self.entity_label: int | str = next((row["label"] for _, row in rows if row["is_entity"]), 1)

    def __len__(self) -> int:
        return len(self.pages)


def as_bytes(html: bytes | str) -> bytes:
    return html.encode() if isinstance(html, str) else html
