"""The forms in which a matrix can be read."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TYPE_CHECKING

from fitmatrix._channel import FilePath
from fitmatrix._errors import MatrixWarning
from fitmatrix._requests import build
from fitmatrix.v1 import fit_service_pb2 as api

if TYPE_CHECKING:
    import pandas
    import pyarrow

# The server takes all of these straight from its sweep, without evaluating each row in full.
DEFAULT_COLUMNS = (
    "model_id",
    "hardware_id",
    "machine_id",
    "options.device_count",
    "quant",
    "workload",
    "fit",
    "verdict",
    "score",
    "memory.required_gib",
    "speed.decode_tokens_per_second",
    "speed.ttft_ms",
    "price_usd",
)

Progress = Callable[[int], object]
_Messages = Generator[tuple[api.EvaluateMatrixResponse, bool], None, None]


class Matrix:
    """A request for a grid, from `Client.matrix`. Each way of reading it asks the server anew.

    A stream that breaks is resumed, with no row missing or repeated. If the catalog or the
    engine has changed by then, VersionChangedError is raised.

    A table has the request's `columns`, or else DEFAULT_COLUMNS. As it arrives, `progress` is
    called with the count of rows so far.

    Attributes:
        summary: The totals, versions and notes of the latest reading; None until it has ended.
            Each note is also a MatrixWarning.
    """

    def __init__(
        self,
        request: api.EvaluateMatrixRequest,
        stream: Callable[[api.EvaluateMatrixRequest], _Messages],
    ) -> None:
        self._request = request
        self._stream = stream
        self.summary: api.MatrixSummary | None = None

    def rows(self) -> Generator[api.Row, None, None]:
        """Yields whole rows as they arrive. Closing or dropping the generator ends the call."""
        if self._request.columns:
            raise ValueError("columns: rows have every field; leave it out, or read a table")
        with closing(self._read(self._request)) as messages:
            for message, _ in messages:
                yield from message.rows
        self._warn()

    def to_arrow(self, *, progress: Progress | None = None) -> pyarrow.Table:
        """Returns a table, with the versions and the request in its schema's metadata."""
        _require("arrow", "pyarrow")
        (table,) = self._tables(None, progress)
        self._warn()
        return table

    def to_pandas(self, *, progress: Progress | None = None) -> pandas.DataFrame:
        """Returns a frame whose text is categorical, with that same metadata in its `attrs`."""
        _require("pandas", "pandas", "pyarrow")
        (table,) = self._tables(None, progress)
        frame: pandas.DataFrame = table.to_pandas()
        frame.attrs = {key.decode(): text.decode() for key, text in table.schema.metadata.items()}
        self._warn()
        return frame

    def to_parquet(
        self, path: FilePath, *, row_group_size: int = 1 << 19, progress: Progress | None = None
    ) -> api.MatrixSummary:
        """Streams the table to a file, which is replaced only once it is whole.

        Memory holds one row group, of about `row_group_size` rows.
        """
        _require("arrow", "pyarrow.parquet")
        from fitmatrix._parquet import write_parquet

        if row_group_size < 1:
            raise ValueError("row_group_size: must be 1 or more")
        with closing(self._tables(row_group_size, progress)) as tables:
            write_parquet(tables, path)
        self._warn()
        assert self.summary is not None
        return self.summary

    def _read(self, request: api.EvaluateMatrixRequest) -> _Messages:
        self.summary = None
        with closing(self._stream(request)) as messages:
            for message, is_first in messages:
                if message.HasField("summary"):
                    self.summary = message.summary
                yield message, is_first

    def _tables(
        self, size: int | None, progress: Progress | None
    ) -> Generator[pyarrow.Table, None, None]:
        """Yields at least one table, and another each time that `size` rows have gathered."""
        from fitmatrix._tables import TableBuilder

        columns = self._request.columns or DEFAULT_COLUMNS
        request = build(api.EvaluateMatrixRequest, self._request, {"columns": columns})
        builder = TableBuilder(request)
        row_count = 0
        with closing(self._read(request)) as messages:
            for message, is_first in messages:
                row_count += builder.add(message, starts_dictionaries=is_first)
                if progress is not None:
                    progress(row_count)
                if message.HasField("summary") or (size and builder.row_count >= size):
                    yield builder.take()

    def _warn(self) -> None:
        for note in self.summary.notes if self.summary else ():
            warnings.warn(note.message, MatrixWarning, stacklevel=3)


def _require(extra: str, *modules: str) -> None:
    """Raises ImportError, with the remedy, unless `modules` can be imported."""
    packages = " ".join(module.partition(".")[0] for module in modules)
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise ImportError(
                f"this needs {module}; run `pip install {packages}`, "
                f"or install fitmatrix with its extra, as fitmatrix[{extra}]",
                name=module,
            ) from error
