"""An exception for each variant of the library's error enum. A message gives the cause, then the remedy."""

import json


class Error(Exception):
    """Any error of Garimpo's."""


class InputError(Error, ValueError):
    """Something must change before another try can work. `toolkit` exits with 2 on these."""


class FileError(InputError):
    """A file or folder cannot be read or written, or its content is wrong."""

    path: str
    line: int | None


class NewerFormat(InputError):
    """A later version of Garimpo wrote this file."""

    path: str
    version: int
    supported: int


class DifferentCrawl(InputError):
    """The folder holds a crawl of other sites or with other settings."""

    folder: str
    difference: str


class InUse(InputError):
    """Another process or job is working in the crawl's folder."""

    folder: str


class MissingFeature(InputError):
    """This build left out a Cargo feature that the job needs."""

    feature: str


class Failed(Error):
    """The input was fine, but the job failed. `toolkit` exits with 1 on these."""


class Unreachable(Failed):
    """No site gave a page. The crawl's files are written all the same."""

    problems: list[str]


class CheckFailed(Failed):
    """`check=True` found problems: one for each site or figure that failed."""

    problems: list[str]


class Interrupted(Error):
    """The job was cancelled."""


class GarimpoWarning(UserWarning):
    """Something to know before trusting a result, such as a site that may have more entities."""


def _make(name: str, message: str, details: str) -> Error:
    error: Error = globals()[name](message)
    vars(error).update(json.loads(details))
    return error
