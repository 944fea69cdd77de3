"""Files are right, whole, and written in bounded memory."""

import sys
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq
import pytest

from fitmatrix import Client, Error, MatrixWarning
from servers import BINARY, Server, run

GRID: dict[str, Any] = {"hardware": "RTX 4090", "rank_by": "none"}


def test_duckdb_reads_what_the_command_line_exports(client: Client, tmp_path: Path) -> None:
    columns = ["model_id", "quant", "workload", "speed.ttft_ms"]
    parquet, csv = tmp_path / "a.parquet", tmp_path / "a.csv"
    summary = client.matrix(GRID, columns=columns).to_parquet(parquet, row_group_size=1)
    flags = ["--hardware=RTX 4090", "--rank_by=none", "--columns=" + ",".join(columns)]
    run(BINARY, "matrix", *flags, f"--output={csv}")

    expected = duckdb.sql(f"FROM read_csv('{csv}', types={{'speed.ttft_ms': 'FLOAT'}})").fetchall()
    assert duckdb.sql(f"FROM '{parquet}'").fetchall() == expected
    assert summary.row_count == len(expected)
    assert pq.read_metadata(parquet).num_row_groups > 1
    metadata = dict(
        duckdb.sql(f"SELECT key, value FROM parquet_kv_metadata('{parquet}')").fetchall()
    )
    assert metadata[b"fitmatrix.catalog_version"] == summary.catalog_version.encode()
    assert metadata[b"fitmatrix.engine_version"] == summary.engine_version.encode()


def test_no_rows_make_a_file_with_its_columns(client: Client, tmp_path: Path) -> None:
    with pytest.warns(MatrixWarning):
        client.matrix(GRID, vendors="nvida", columns="score").to_parquet(tmp_path / "a")
    assert pq.read_table(tmp_path / "a").to_pydict() == {"score": []}


def test_a_refusal_or_an_interrupt_leaves_the_old_file(client: Client, tmp_path: Path) -> None:
    def interrupt_after_a_row_group(row_count: int) -> None:
        if row_count > 50_000:
            raise KeyboardInterrupt

    file = tmp_path / "a.parquet"
    file.write_text("old")
    with pytest.raises(Error, match=r"speed\.ttft_ms"):
        client.matrix(GRID, columns="speed.ttft").to_parquet(file)
    with pytest.raises(KeyboardInterrupt):
        client.matrix(GRID).to_parquet(file, row_group_size=1, progress=interrupt_after_a_row_group)
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "old"


def test_a_replaced_file_keeps_its_link_and_its_mode(client: Client, tmp_path: Path) -> None:
    file, link = tmp_path / "a.parquet", tmp_path / "latest.parquet"
    file.touch(mode=0o600)
    link.symlink_to(file)
    client.matrix(GRID, limit=3).to_parquet(link)
    assert link.is_symlink()
    assert file.stat().st_mode & 0o777 == 0o600
    assert pq.read_metadata(file).num_rows == 3


def test_a_bad_path_is_refused_before_the_server_is_asked(client: Client, tmp_path: Path) -> None:
    matrix = client.matrix(hardware="no such device")
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        matrix.to_parquet(tmp_path / "absent/a.parquet")
    with pytest.raises(ValueError, match="not a plain file"):
        matrix.to_parquet(tmp_path)
    with pytest.raises(ValueError, match="is a URL"):
        matrix.to_parquet(f"file://{tmp_path}/a.parquet")


# VmHWM, as getrusage would count the memory of the process that started this one.
EXPORT = """
import re, sys, fitmatrix
with fitmatrix.Client(sys.argv[1]) as client:
    for limit in 500_000, 4_500_000:
        client.matrix(rank_by="none", limit=limit).to_parquet(sys.argv[2], row_group_size=100_000)
        print(re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_does_not_grow_with_the_rows(server: Server, tmp_path: Path) -> None:
    file = tmp_path / "a.parquet"
    few_kib, many_kib = map(int, run(sys.executable, "-c", EXPORT, server.address, file).split())
    assert pq.read_metadata(file).num_rows == 4_500_000
    # To hold 4 million more rows of 13 columns would take 208 MB.
    assert many_kib - few_kib < 100_000
