"""Tables hold what whole rows do."""

import json
import struct
from functools import reduce
from typing import Any

import pandas as pd
import pytest

from fitmatrix import DEFAULT_COLUMNS, Client, Error, MatrixWarning
from fitmatrix._tables import TableBuilder
from fitmatrix.v1 import fit_service_pb2 as api
from fitmatrix.v1.column_pb2 import COLUMN_TYPE_DICTIONARY, Column
from fitmatrix.v1.evaluation_pb2 import Evaluation
from servers import Server

GRID: dict[str, Any] = {
    "models": ["qwen3-8b", "llama-3.3-70b-instruct"],
    "hardware": ["RTX 4090", "T4", "2x RTX 3090 + 64GB RAM"],
    "quants": ["Q4_K_M", "FP8"],
    "workloads": ["chat", "rag"],
}


def value_at(path: str, evaluation: Evaluation) -> object:
    """Returns a field of a row as a column is documented to hold it."""
    *parents, name = path.split(".")
    owner: Any = reduce(getattr, parents, evaluation)
    value = getattr(owner, name)
    if enum := owner.DESCRIPTOR.fields_by_name[name].enum_type:
        return enum.values_by_number[value].name
    return pytest.approx(value, rel=1e-5) if isinstance(value, float) else value


@pytest.mark.parametrize("columns", [None, ["reason.message", "too_slow", "max_concurrency"]])
def test_a_table_has_the_values_of_the_rows(client: Client, columns: list[str] | None) -> None:
    rows = list(client.matrix(GRID).rows())
    assert [row.rank for row in rows] == list(range(1, 2 * 3 * 2 * 2 + 1))
    table = client.matrix(GRID, columns=columns).to_arrow()
    paths = list(columns or DEFAULT_COLUMNS)
    assert table.column_names == paths
    assert table.to_pylist() == [{p: value_at(p, row.evaluation) for p in paths} for row in rows]


def test_a_frame_has_compact_types_and_says_where_it_is_from(client: Client) -> None:
    columns = ["model_id", "fit", "score", "too_slow", "options.device_count"]
    frame = client.matrix(GRID, columns=columns).to_pandas()
    assert list(frame.dtypes.astype(str)) == ["category", "category", "float32", "bool", "int32"]
    assert list(frame["model_id"].cat.categories) == sorted(GRID["models"])
    report = client.evaluate(model="qwen3-8b", hardware="T4", view="basic")
    assert frame.attrs["fitmatrix.catalog_version"] == report.catalog_version
    assert frame.attrs["fitmatrix.engine_version"] == report.engine_version
    assert json.loads(frame.attrs["fitmatrix.request"]) == {**GRID, "columns": columns}


def test_a_frame_can_be_changed(client: Client) -> None:
    frame = client.matrix(GRID).to_pandas()
    frame.loc[0, "score"] = -1
    assert frame["score"].min() == -1


def test_no_rows_give_the_same_columns_and_the_servers_note(client: Client) -> None:
    matrix = client.matrix(GRID, vendors="nvida")
    with pytest.warns(MatrixWarning, match="nvida") as caught:
        frame = matrix.to_pandas()
    assert caught[0].filename == __file__
    assert frame.empty
    pd.testing.assert_series_equal(
        frame.dtypes.astype(str), client.matrix(GRID).to_pandas().dtypes.astype(str)
    )
    assert matrix.summary is not None
    assert (matrix.summary.cell_count, matrix.summary.row_count) == (24, 0)


def test_a_page_past_messages_with_no_rows_is_read(client: Client) -> None:
    # The server sends a message with no rows for each 524,288 that it skips.
    matrix = client.matrix(workloads="chat", rank_by="none", offset=600_000, limit=2)
    expected = [row.evaluation.quant for row in matrix.rows()]
    assert len(expected) == 2
    assert matrix.to_arrow()["quant"].to_pylist() == expected


def test_rows_refuse_columns(client: Client) -> None:
    with pytest.raises(ValueError, match="columns: rows have every field"):
        next(client.matrix(columns="score").rows())


def test_leaving_a_loop_frees_the_servers_stream(own_server: Server, own_client: Client) -> None:
    for row in own_client.matrix().rows():
        assert row.rank == 1
        break
    assert own_server.wait_for(method="EvaluateMatrix")["code"] == "CANCELLED"


def quants(indices: list[int], *entries: str) -> api.EvaluateMatrixResponse:
    values = struct.pack(f"<{len(indices)}i", *indices)
    column = Column(name="quant", type=COLUMN_TYPE_DICTIONARY, values=values, dictionary=entries)
    return api.EvaluateMatrixResponse(columns=[column])


def test_dictionaries_grow_repeat_and_start_again() -> None:
    builder = TableBuilder(api.EvaluateMatrixRequest(columns=["quant"]))
    builder.add(quants([0, 1, 0], "c", "a"), starts_dictionaries=True)
    builder.add(quants([2, 1], "c"), starts_dictionaries=False)
    first = builder.take()["quant"].chunk(0)
    builder.add(quants([1]), starts_dictionaries=False)
    builder.add(quants([]), starts_dictionaries=True)
    builder.add(quants([0, 1], "b", "a"), starts_dictionaries=False)
    second = builder.take()["quant"].chunk(0)
    assert (first.to_pylist(), first.dictionary.to_pylist()) == (list("cacca"), ["a", "c"])
    assert (second.to_pylist(), second.dictionary.to_pylist()) == (list("aba"), ["a", "b"])


def test_a_server_that_ignores_columns_is_an_error_and_not_an_empty_table() -> None:
    builder = TableBuilder(api.EvaluateMatrixRequest(columns=["quant"]))
    with pytest.raises(Error, match="upgrade it, or read rows"):
        builder.add(api.EvaluateMatrixResponse(rows=[api.Row(rank=1)]), starts_dictionaries=True)
