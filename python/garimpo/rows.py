"""Results as plain dicts, which become a data frame in one call."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    import pandas
    import polars


class Rows(list[dict[str, Any]]):
    """A list of dicts."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """From a file of JSON lines; empty if there is none."""
        return cls(map(json.loads, path.read_bytes().splitlines())) if path.exists() else cls()

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each dict. Each taught column is a column of its own."""
        import pandas

        return pandas.DataFrame(self._columns())

    def to_polars(self) -> "polars.DataFrame":
        """As `to_pandas`. Other nested dicts become JSON text, since their keys vary."""
        import polars

        def plain(value: object) -> object:
            return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value

        columns = self._columns().items()
        return polars.DataFrame({name: [plain(cell) for cell in cells] for name, cells in columns}, strict=False)

    def _columns(self) -> dict[str, list[Any]]:
        flat = [
            row | {f"custom_{name}" if name in row else name: value for name, value in row.get("custom", {}).items()}
            for row in self
        ]
        names = dict.fromkeys(name for row in flat for name in row if name != "custom")
        return {name: [row.get(name) for row in flat] for name in names}
