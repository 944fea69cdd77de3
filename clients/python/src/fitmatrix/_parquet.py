"""Writes a Parquet file whole, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from fitmatrix._channel import FilePath


def write_parquet(tables: Iterator[pa.Table], path: FilePath) -> None:
    """Writes each table as a row group. There must be one, and the first gives the schema."""
    # Opened first, so that a bad path costs no sweep.
    with _whole_file(path) as file:
        table = next(tables)
        # Figures seldom repeat, so looking them up in a dictionary is wasted time.
        texts = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
        with pq.ParquetWriter(
            file, table.schema, compression="zstd", use_dictionary=texts
        ) as writer:
            while table is not None:
                if table.num_rows:
                    writer.write_table(table, row_group_size=table.num_rows)
                del table  # Before the next is gathered.
                table = next(tables, None)


@contextmanager
def _whole_file(path: FilePath) -> Iterator[BinaryIO]:
    """Yields a hidden file that replaces `path` if the block succeeds, and is removed if not."""
    if "://" in os.fspath(path):
        raise ValueError(f"{path} is a URL; write a local file, and copy that")
    # Resolved, so that a link stays a link.
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is not a plain file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    partial = target.with_name(f".fitmatrix-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
