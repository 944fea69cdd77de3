"""Decides whether a call that failed is tried again, and when."""

import random
import time
from time import sleep

import grpc

from fitmatrix._errors import Error

# The ways in which a lost connection, a proxy or a server's limits end a stream.
_WORTH_RESUMING = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}

# Until the server has answered, the likeliest fault is a wrong address, which should not
# take long to report.
_MAX_RETRIES_BEFORE_ANSWER = 2

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3.2


class Retries:
    """The tries and the time that are left to one call. Its clock starts at once."""

    def __init__(self, max_retries: int, timeout: float | None) -> None:
        self._max_retries = max_retries
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._count = 0
        self._has_answered = False

    def seconds_left(self) -> float | None:
        """Returns the timeout for the next try; None for none."""
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0)

    def note_progress(self) -> None:
        """Records that part of the answer came, so that failures count from zero again."""
        self._has_answered = True
        self._count = 0

    def pause_or_raise(self, error: Error) -> None:
        """Returns when it is time to try again, or raises the error that ends the call."""
        if not self._should_retry(error.code):
            raise error from None
        pause = min(_FIRST_PAUSE_SECONDS * 2 ** min(self._count, 16), _LONGEST_PAUSE_SECONDS)
        # The jitter keeps the clients of a dead replica from coming back all at once.
        pause *= random.uniform(0.8, 1.2)
        left = self.seconds_left()
        if left is not None and left <= pause:
            message = f"no time is left to try again after {error}"
            raise Error(grpc.StatusCode.DEADLINE_EXCEEDED, message) from None
        self._count += 1
        sleep(pause)

    def _should_retry(self, code: grpc.StatusCode) -> bool:
        if self._count >= self._max_retries:
            return False
        if self._has_answered:
            return code in _WORTH_RESUMING
        return code is grpc.StatusCode.UNAVAILABLE and self._count < _MAX_RETRIES_BEFORE_ANSWER
