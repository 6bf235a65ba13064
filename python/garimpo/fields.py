"""The fields of pages that you already have."""

import json
from typing import Unpack

from . import _native
from ._jobs import Job, warn
from .corpus import as_bytes
from .errors import InputError
from .flags import FieldFlags, Paths, words
from .rows import Rows


def read_fields(pages: bytes | Paths, url: str | None = None, **flags: Unpack[FieldFlags]) -> Rows:
    """A dict for each page, as `toolkit fields` prints it.

    `pages` is files, folders or manifests; or the HTML of one page, as bytes or as text with a `<`, with its `url`.
    """
    if isinstance(pages, bytes) or (isinstance(pages, str) and "<" in pages):
        if flags:
            raise InputError(f"{', '.join(flags)}: these are for saved pages; give a file or a folder")
        return Rows([json.loads(_native.page_fields(as_bytes(pages), url))])
    if url is not None:
        raise InputError("`url` is for HTML; give the URLs of saved pages in a manifest")
    lines, warnings = Job(lambda cancel: _native.read_fields(words(pages, flags), cancel)).result()
    warn(warnings)
    return Rows(json.loads(lines))
