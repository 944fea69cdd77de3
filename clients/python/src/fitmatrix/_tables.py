"""Turns packed columns into Arrow tables, with no Python for each row.

A column's bytes are already an Arrow buffer. The work is in its dictionary, which arrives a
little at a time, may repeat an entry, and starts again when a stream is resumed. All the entries
are kept in one list, and a resumed stream's indices are shifted past those that came before.
Each table then gets a dictionary of just the entries that it uses, distinct as pandas requires,
and sorted, so that a categorical sorts as its text does.
"""

import json
from typing import Any

import grpc
import pyarrow as pa
import pyarrow.compute as pc
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor

from fitmatrix._errors import Error
from fitmatrix.v1 import column_pb2, evaluation_pb2
from fitmatrix.v1 import fit_service_pb2 as api

_VALUE_BYTES = 4


class TableBuilder:
    """Gathers the messages that answer `request`, whose `columns` must be set."""

    def __init__(self, request: api.EvaluateMatrixRequest) -> None:
        self._request = request
        self._columns: list[_ColumnBuilder] = []
        self._metadata: dict[str, str] = {}
        self.row_count = 0  # Since the last `take`.

    def add(self, message: api.EvaluateMatrixResponse, *, starts_dictionaries: bool) -> int:
        """Adds the rows of `message`, and returns their count."""
        if [column.name for column in message.columns] != list(self._request.columns):
            raise Error(
                grpc.StatusCode.UNIMPLEMENTED,
                "the server did not send the columns asked for; upgrade it, or read rows",
            )
        if not self._columns:
            self._columns = [_ColumnBuilder(column) for column in message.columns]
            request = json_format.MessageToDict(self._request, preserving_proto_field_name=True)
            self._metadata = {
                "fitmatrix.catalog_version": message.catalog_version,
                "fitmatrix.engine_version": message.engine_version,
                "fitmatrix.request": json.dumps(request, sort_keys=True),
            }
        for builder, column in zip(self._columns, message.columns, strict=True):
            builder.add(column, starts_dictionaries)
        count = len(message.columns[0].values) // _VALUE_BYTES
        self.row_count += count
        return count

    def take(self) -> pa.Table:
        """Returns the rows added since the last call. At least one message must have come."""
        self.row_count = 0
        arrays = [column.take() for column in self._columns]
        return pa.table(arrays, names=list(self._request.columns), metadata=self._metadata)


class _ColumnBuilder:
    def __init__(self, column: column_pb2.Column) -> None:
        self._name = column.name
        self._type = column.type
        self._values = bytearray()
        self._entries = [pa.array([], pa.large_string())]
        self._entry_count = 0
        self._shift = 0  # The entries of earlier gRPC streams.

    def add(self, column: column_pb2.Column, starts_dictionary: bool) -> None:
        if starts_dictionary:
            self._shift = self._entry_count
        if column.dictionary:
            self._entries.append(pa.array(column.dictionary[:], pa.large_string()))
            self._entry_count += len(column.dictionary)
        values = column.values
        if self._shift:
            shifted = pc.add(_view(values, pa.int32()), pa.scalar(self._shift, pa.int32()))
            values = shifted.buffers()[1][: len(values)].to_pybytes()
        self._values += values

    def take(self) -> pa.Array:
        values, self._values = self._values, bytearray()
        if self._type == column_pb2.COLUMN_TYPE_FLOAT32:
            return _view(values, pa.float32())
        if self._type == column_pb2.COLUMN_TYPE_INT32:
            numbers = _view(values, pa.int32())
            return numbers.cast(pa.bool_()) if _is_boolean(self._name) else numbers
        if self._type == column_pb2.COLUMN_TYPE_DICTIONARY:
            return self._decode(_view(values, pa.int32()))
        raise Error(
            grpc.StatusCode.UNIMPLEMENTED,
            f"the column {self._name} is of a type that this client lacks; upgrade it",
        )

    def _decode(self, indices: pa.Array) -> pa.DictionaryArray:
        if len(self._entries) > 1:
            self._entries = [pa.concat_arrays(self._entries)]
        used = indices.dictionary_encode()
        texts = self._entries[0].take(used.dictionary).cast(pa.string())
        dictionary = texts.unique().sort()
        codes = pc.index_in(texts, value_set=dictionary).take(used.indices)
        return pa.DictionaryArray.from_arrays(codes, dictionary)


def _view(values: bytes | bytearray, kind: pa.DataType) -> pa.Array:
    return pa.Array.from_buffers(kind, len(values) // _VALUE_BYTES, [None, pa.py_buffer(values)])


def _is_boolean(path: str) -> bool:
    """Returns False too for a field that only a newer server has."""
    kind: Any = evaluation_pb2.Evaluation.DESCRIPTOR
    for name in path.split("."):
        field = kind and kind.fields_by_name.get(name)
        kind = field and field.message_type
    return field is not None and field.type == FieldDescriptor.TYPE_BOOL
