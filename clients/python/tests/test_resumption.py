"""Servers that are killed in mid-stream.

Each stream is far longer than a connection buffers, so the first server cannot have sent it all.
A call in the second server's log shows that it did not.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fitmatrix import Client, Error, VersionChangedError, _retries
from servers import Server, price_overlay

# 52 MB. In grid order each message names new models, so a resumed stream numbers them otherwise.
GRID: dict[str, Any] = {"rank_by": "none", "limit": 1_000_000}
PAIRING = {"model": "qwen3-8b", "hardware": "RTX 4090"}


def at_row(row: int, action: Callable[[], None]) -> Callable[[int], None]:
    """Returns a `progress` that does `action` once."""
    pending = [action]

    def progress(row_count: int) -> None:
        if pending and row_count >= row:
            pending.pop()()

    return progress


def plain(table: pa.Table) -> pa.Table:
    """Returns `table` with text in place of dictionaries, which depend on its row groups."""
    fields = [(f.name, getattr(f.type, "value_type", f.type)) for f in table.schema]
    return table.cast(pa.schema(fields))


@pytest.fixture(scope="module")
def unbroken(client: Client) -> pa.Table:
    return client.matrix(GRID).to_arrow()


def test_a_table_goes_on(own_server: Server, own_client: Client, unbroken: pa.Table) -> None:
    table = own_client.matrix(GRID).to_arrow(progress=at_row(200_000, own_server.restart))
    assert own_server.wait_for(method="EvaluateMatrix")["code"] == "OK"
    assert table.num_rows == GRID["limit"]
    assert table.equals(unbroken, check_metadata=True)


def test_a_file_waits_for_a_server_that_is_down(
    own_server: Server,
    own_client: Client,
    unbroken: pa.Table,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    pauses: list[float] = []

    def pause(seconds: float) -> None:
        pauses.append(seconds)
        if len(pauses) == 4:
            own_server.start()
        if len(pauses) > 4:
            time.sleep(seconds)

    monkeypatch.setattr(_retries, "sleep", pause)
    file = tmp_path / "a.parquet"
    own_client.matrix(GRID).to_parquet(
        file, row_group_size=150_000, progress=at_row(200_000, own_server.kill)
    )
    assert own_server.wait_for(method="EvaluateMatrix")["code"] == "OK"
    assert plain(pq.read_table(file)).equals(plain(unbroken))


def test_rows_go_on(own_server: Server, own_client: Client) -> None:
    ranks = []
    for row in own_client.matrix(GRID, limit=100_000).rows():
        ranks.append(row.rank)
        if row.rank == 1000:
            own_server.restart()
    assert own_server.wait_for(method="EvaluateMatrix")["code"] == "OK"
    assert ranks == list(range(1, 100_001))


def test_a_batch_goes_on(own_server: Server, own_client: Client) -> None:
    # A report is about 40 kB.
    requests = [{**PAIRING, "context_tokens": 8192 + index} for index in range(800)]
    contexts: list[int] = []
    for result in own_client.batch(requests):
        assert not isinstance(result, Error)
        contexts.append(result.evaluation.options.context_tokens)
        if len(contexts) == 1:
            own_server.restart()
    assert own_server.wait_for(method="EvaluateBatch")["code"] == "OK"
    assert contexts == list(range(8192, 8992))


def test_a_changed_catalog_leaves_no_file(
    own_server: Server, own_client: Client, tmp_path: Path
) -> None:
    change = at_row(200_000, lambda: own_server.restart(price_overlay(tmp_path, 1234)))
    matrix = own_client.matrix(GRID)
    with pytest.raises(VersionChangedError, match=r"another catalog version.*ask again"):
        matrix.to_parquet(tmp_path / "a.parquet", row_group_size=1, progress=change)
    assert [file.name for file in tmp_path.iterdir()] == ["prices.textproto"]
    assert matrix.summary is None


def test_a_changed_catalog_ends_a_batch(
    own_server: Server, own_client: Client, tmp_path: Path
) -> None:
    results = own_client.batch([PAIRING, PAIRING], batch_size=1, view="basic")
    next(results)
    own_server.restart(price_overlay(tmp_path, 1234))
    with pytest.raises(VersionChangedError, match=r"from catalog \w+ and engine \w+ to catalog"):
        next(results)


def test_the_callers_own_bad_token_is_not_a_changed_version(client: Client) -> None:
    with pytest.raises(Error, match=r"^INVALID_ARGUMENT: resume_token: it is damaged"):
        client.matrix(GRID, resume_token="x").to_arrow()


def test_a_server_that_stays_down_is_given_up(own_server: Server, tmp_path: Path) -> None:
    with Client(own_server.address, max_retries=2) as client:
        with pytest.raises(Error, match=r"^UNAVAILABLE"):
            client.matrix(GRID).to_parquet(tmp_path / "a", progress=at_row(1, own_server.kill))
        with pytest.raises(Error, match=r"^UNAVAILABLE"):
            client.evaluate(PAIRING)
    assert list(tmp_path.iterdir()) == []
