"""Keeps the parts of one answer to one catalog and one engine."""

from typing import Protocol

import grpc

from fitmatrix._errors import VersionChangedError


class Versioned(Protocol):
    """A message that says what produced it."""

    catalog_version: str
    engine_version: str


def version_changed(cause: str) -> VersionChangedError:
    """Returns the error for an answer that cannot be continued."""
    return VersionChangedError(
        grpc.StatusCode.ABORTED,
        f"the server's catalog or engine changed partway ({cause}); ask again from the start",
    )


class VersionCheck:
    """Raises VersionChangedError for a message whose versions are not those of the first."""

    def __init__(self) -> None:
        self._first: str | None = None

    def __call__(self, message: Versioned) -> None:
        versions = f"catalog {message.catalog_version} and engine {message.engine_version}"
        self._first = self._first or versions
        if versions != self._first:
            raise version_changed(f"from {self._first} to {versions}")
