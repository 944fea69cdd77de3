"""Builds a request from messages, dicts and keyword arguments, by reflection.

A field that the protos gain therefore needs no change here.
"""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message

_Request = TypeVar("_Request", bound=Message)

Fields = Mapping[str, Any]

# The messages whose fields a request takes as if they were its own, in order of precedence.
_GROUPS = [("options",), ("filter",), ("buyer",), ("options", "traffic")]

_INTEGERS = {FieldDescriptor.CPPTYPE_INT32, FieldDescriptor.CPPTYPE_INT64}


def build(kind: type[_Request], *layers: _Request | Fields | None, name: str = "") -> _Request:
    """Returns a new message with the fields of each layer in turn.

    A later layer replaces a value or a list, and overrides a message field by field.

    Raises:
        ValueError: A field is unknown, or cannot take its value. The message gives its path,
            after `name`.
    """
    request = kind()
    for layer in layers:
        if layer is not None:
            _fill(request, layer, name)
    return request


def _fill(message: Any, source: object, path: str) -> None:
    kind = message.DESCRIPTOR
    if isinstance(source, Message) and source.DESCRIPTOR is kind:
        source = {field.name: value for field, value in source.ListFields()}
    if not isinstance(source, Mapping):
        raise ValueError(f"{path or 'request'}: {source!r} is not a dict or a {kind.name}")
    routes = _routes(kind)
    chosen: dict[object, str] = {}
    for name, value in source.items():
        where = f"{path}.{name}" if path else name
        if name not in routes:
            raise ValueError(f"{where}: {kind.name} has no such field{_nearest(name, routes)}")
        if value is None:
            continue
        group, field = routes[name]
        # protobuf would keep the last without a word.
        if field.containing_oneof and chosen.setdefault(field.containing_oneof, name) != name:
            raise ValueError(f"{where}: give this or {chosen[field.containing_oneof]}, not both")
        owner = message
        for step in group:
            owner = getattr(owner, step)
        _set(owner, field, value, where)


@cache
def _routes(kind: Descriptor) -> dict[str, tuple[tuple[str, ...], FieldDescriptor]]:
    """Returns, for each name that `kind` takes, the path to a message and the field in it."""
    routes: dict[str, tuple[tuple[str, ...], FieldDescriptor]] = {}
    for group in [(), *_GROUPS]:
        owner: Any = kind
        for step in group:
            field = owner and owner.fields_by_name.get(step)
            owner = field and field.message_type
        for field in owner.fields if owner else ():
            routes.setdefault(field.name, (group, field))
    return routes


def _set(message: Any, field: FieldDescriptor, value: Any, path: str) -> None:
    if not _is_repeated(field):
        if field.message_type is not None:
            getattr(message, field.name).SetInParent()
            return _fill(getattr(message, field.name), value, path)
        with _blaming(path, value):
            return setattr(message, field.name, _scalar(field, value))

    message.ClearField(field.name)
    items = getattr(message, field.name)
    if field.message_type is None:
        for item in _as_list(value):
            with _blaming(path, item):
                items.append(_scalar(field, item))
    elif field.message_type.GetOptions().map_entry:
        with _blaming(path, value):
            items.update(value)
    else:
        for index, item in enumerate(_as_list(value)):
            _fill(items.add(), item, f"{path}[{index}]")
    return None


def _is_repeated(field: Any) -> bool:
    # protobuf 6 replaced `label`, and 7 removed it.
    if hasattr(field, "is_repeated"):
        return bool(field.is_repeated)
    return bool(field.label == FieldDescriptor.LABEL_REPEATED)


def _as_list(value: Any) -> Iterable[Any]:
    is_one = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else value


def _scalar(field: FieldDescriptor, value: Any) -> Any:
    if field.enum_type is not None and isinstance(value, str):
        return _enum_number(field.enum_type, value)
    # Such as 7e9, or a column of integers that pandas has made floats.
    if field.cpp_type in _INTEGERS and isinstance(value, float):
        if not value.is_integer():
            raise ValueError("it is not a whole number")
        return int(value)
    return value


def _enum_number(kind: EnumDescriptor, word: str) -> int:
    # Every enum's first value is its prefix and UNSPECIFIED.
    prefix = kind.values[0].name.removesuffix("UNSPECIFIED")
    name = prefix + word.upper().replace("-", "_").replace(" ", "_").removeprefix(prefix)
    if name not in kind.values_by_name:
        words = (value.name.removeprefix(prefix).lower() for value in list(kind.values)[1:])
        raise ValueError(f"choose one of {', '.join(words)}")
    return int(kind.values_by_name[name].number)


@contextmanager
def _blaming(path: str, value: object) -> Iterator[None]:
    """Adds the field and its value to protobuf's complaints, which name neither."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: cannot be {value!r}: {error}") from None


def _nearest(name: object, names: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(str(name), list(names))
    return f"; did you mean {' or '.join(nearest)}?" if nearest else ""
