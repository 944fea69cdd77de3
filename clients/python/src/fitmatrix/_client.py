"""The way in."""

from collections.abc import Generator, Iterable, Mapping
from typing import Any, Self

from fitmatrix import _service
from fitmatrix._channel import Tls, open_channel
from fitmatrix._errors import Error
from fitmatrix._matrix import Matrix
from fitmatrix._requests import Fields, build
from fitmatrix._retries import Retries
from fitmatrix.v1 import fit_service_pb2 as api


class Client:
    """A connection to a fitmatrix server. Threads may share one.

    Each method takes its request as a message or a dict, as keyword arguments, or as both, when
    the keywords win. An enum may be a word ("decode"), a list may be its one item, and the
    fields of `options`, `options.traffic`, `filter` and `buyer` may stand by themselves.

    A request that cannot be built raises ValueError, and a call that fails raises Error. A
    method's `timeout` is in seconds, and covers all its tries.
    """

    def __init__(
        self,
        address: str,
        *,
        tls: Tls | bool = False,
        timeout: float = 60,
        max_retries: int = 12,
    ) -> None:
        """Makes a client, which connects at its first call.

        Args:
            address: HOST:PORT of the server's gRPC listener.
            tls: Whether to use TLS, or the files to use it with.
            timeout: The default for `evaluate` and `plan`. Streams have none by default.
            max_retries: The failed tries in a row after which a broken stream is given up.
                The default takes about 25 seconds.
        """
        self._channel = open_channel(address, Tls() if tls is True else tls or None)
        self._timeout = timeout
        self._max_retries = max_retries

    def evaluate(
        self,
        request: api.EvaluateRequest | Fields | None = None,
        /,
        *,
        timeout: float | None = None,
        **fields: Any,
    ) -> api.EvaluateResponse:
        """Returns the report on one pairing of a model and hardware."""
        message = build(api.EvaluateRequest, request, fields)
        retries = Retries(self._max_retries, self._timeout if timeout is None else timeout)
        return _service.call(self._channel, "Evaluate", message, api.EvaluateResponse, retries)

    def plan(
        self,
        request: api.PlanServingRequest | Fields | None = None,
        /,
        *,
        timeout: float | None = None,
        **fields: Any,
    ) -> api.PlanServingResponse:
        """Returns the cheapest ways to serve one model at a rate."""
        message = build(api.PlanServingRequest, request, fields)
        retries = Retries(self._max_retries, self._timeout if timeout is None else timeout)
        return _service.call(
            self._channel, "PlanServing", message, api.PlanServingResponse, retries
        )

    def batch(
        self,
        requests: Iterable[api.EvaluateRequest | Fields],
        /,
        *,
        timeout: float | None = None,
        batch_size: int = 5000,
        **defaults: Any,
    ) -> Generator[api.EvaluateResponse | Error, None, None]:
        """Yields, for each request in order, what `evaluate` would return or raise.

        Every request is built before any is sent. They go `batch_size` at a time, which must
        be within the server's --max_batch_requests. `defaults` are fields for the requests
        that do not set them. A failure of the whole call is raised.
        """
        if isinstance(requests, Mapping):
            raise ValueError("requests: give a list of requests, not one")
        if batch_size < 1:
            raise ValueError("batch_size: must be 1 or more")
        shared = build(api.EvaluateRequest, defaults)
        messages = [
            build(api.EvaluateRequest, shared, request, name=f"requests[{index}]")
            for index, request in enumerate(requests)
        ]
        retries = Retries(self._max_retries, timeout)
        return _service.stream_batch(self._channel, messages, batch_size, retries)

    def matrix(
        self,
        request: api.EvaluateMatrixRequest | Fields | None = None,
        /,
        *,
        timeout: float | None = None,
        **fields: Any,
    ) -> Matrix:
        """Returns a grid to read as rows, a table or a file. Nothing is sent until then."""
        return Matrix(
            build(api.EvaluateMatrixRequest, request, fields),
            lambda message: _service.stream_matrix(
                self._channel, message, Retries(self._max_retries, timeout)
            ),
        )

    def close(self) -> None:
        """Closes the connection, which ends any stream that is still being read."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
