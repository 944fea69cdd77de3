"""What a call raises, and what it warns of."""

import grpc


class Error(Exception):
    """A call that failed, with the server's or the transport's own code and message."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        # With both in `args`, it can be pickled, as a pool of processes needs.
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


class VersionChangedError(Error):
    """The catalog or the engine changed partway through an answer. Ask again from the start."""


class MatrixWarning(UserWarning):
    """A server's note on a matrix, such as that a filter's value matches nothing."""
