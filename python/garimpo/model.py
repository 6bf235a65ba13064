"""Models, and training one."""

from typing import Unpack

from . import _native
from ._jobs import Job, warn
from .corpus import as_bytes
from .flags import PathLike, Paths, TrainFlags, words


class Model:
    """A page detector and a link classifier: a file that `train` wrote, `"real-estate"` or `"products"`."""

    def __init__(self, name: PathLike | _native.Model = "real-estate") -> None:
        self._native = name if isinstance(name, _native.Model) else _native.Model(name)

    def score_page(self, html: bytes | str, url: str | None = None) -> float:
        """The probability that this is an entity page. The URL helps, if it is known."""
        return self._native.score_page(as_bytes(html), url)

    def score_link(self, url: str, anchor: str = "") -> float:
        """The probability that a link leads to an entity page."""
        return self._native.score_link(url, anchor)

    def save(self, path: PathLike) -> None:
        """Writes the file that `Model(path)` and `--model` read."""
        self._native.save(path)

    @property
    def training_sites(self) -> list[str]:
        """In order of name."""
        return self._native.training_sites()


def train(corpus: Paths, out: PathLike | None = None, **flags: Unpack[TrainFlags]) -> Model:
    """Fits a model as `toolkit train` does, and saves it if `out` is given."""
    trained, warnings = Job(lambda cancel: _native.train(words(corpus, flags), cancel)).result()
    warn(warnings)
    if out is not None:
        trained.save(out)
    return Model(trained)
