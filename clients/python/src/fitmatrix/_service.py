"""The calls of FitService, each tried again or resumed until its answer is whole."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from fitmatrix._errors import Error
from fitmatrix._retries import Retries
from fitmatrix._versions import VersionCheck, version_changed
from fitmatrix.v1 import fit_service_pb2 as api

_Response = TypeVar("_Response", bound=Message)

_SERVICE = "/fitmatrix.v1.FitService/"
_CODES = {code.value[0]: code for code in grpc.StatusCode}

# Half of the server's default --max_request_bytes, which leaves room for framing.
_MAX_BATCH_BYTES = 2 << 20


def call(
    channel: grpc.Channel, method: str, request: Message, kind: type[_Response], retries: Retries
) -> _Response:
    """Returns the one response of `method`."""
    invoke = channel.unary_unary(_SERVICE + method)
    while True:
        try:
            response = invoke(request.SerializeToString(), timeout=retries.seconds_left())
            return kind.FromString(response)
        except grpc.RpcError as error:
            retries.pause_or_raise(_error_of(error))


def stream_matrix(
    channel: grpc.Channel, request: api.EvaluateMatrixRequest, retries: Retries
) -> Generator[tuple[api.EvaluateMatrixResponse, bool], None, None]:
    """Yields each message once, up to the one with the summary.

    Beside each is whether it is the first of a gRPC stream, and so starts new dictionaries.
    """
    rest = api.EvaluateMatrixRequest()
    rest.CopyFrom(request)
    check_versions = VersionCheck()
    while True:
        messages = _stream(channel, "EvaluateMatrix", rest, api.EvaluateMatrixResponse, retries)
        try:
            with closing(messages):
                for number, message in enumerate(messages):
                    check_versions(message)
                    rest.resume_token = message.resume_token
                    yield message, number == 0
                    if message.HasField("summary"):
                        return _finish(messages)
        except grpc.RpcError as failure:
            error = _error_of(failure)
        else:
            error = _ended_early()
        # A token that this call was given is whole and for this request, so only other
        # versions can refuse it.
        is_resuming = rest.resume_token != request.resume_token
        if is_resuming and error.message.startswith("resume_token: "):
            raise version_changed(error.message.partition(";")[0])
        retries.pause_or_raise(error)


def stream_batch(
    channel: grpc.Channel, requests: Sequence[api.EvaluateRequest], size: int, retries: Retries
) -> Generator[api.EvaluateResponse | Error, None, None]:
    """Yields the result of each request, in order, sending at most `size` at a time."""
    check_versions = VersionCheck()
    answered_count = 0
    while answered_count < len(requests):
        batch = _first_batch(requests[answered_count : answered_count + size])
        end = answered_count + len(batch.requests)
        messages = _stream(channel, "EvaluateBatch", batch, api.EvaluateBatchResponse, retries)
        try:
            with closing(messages):
                for message in messages:
                    check_versions(message)
                    answered_count += len(message.results)
                    yield from map(_outcome_of, message.results)
        except grpc.RpcError as failure:
            error = _error_of(failure)
        else:
            error = _ended_early()
        if answered_count < end:
            retries.pause_or_raise(error)


def _stream(
    channel: grpc.Channel, method: str, request: Message, kind: type[_Response], retries: Retries
) -> Generator[_Response, None, None]:
    """Yields the messages of one try. Closing it frees the server's stream."""
    invoke = channel.unary_stream(_SERVICE + method, response_deserializer=kind.FromString)
    responses = invoke(request.SerializeToString(), timeout=retries.seconds_left())
    try:
        for response in responses:
            retries.note_progress()
            yield response
    finally:
        responses.cancel()


def _finish(messages: Generator[Message, None, None]) -> None:
    """Waits for the status of a stream that is whole, so that the server logs no cancellation."""
    with suppress(grpc.RpcError):
        next(messages, None)


def _first_batch(requests: Sequence[api.EvaluateRequest]) -> api.EvaluateBatchRequest:
    """Returns as many of `requests` as one call can carry, and at least one."""
    batch = api.EvaluateBatchRequest()
    byte_count = 0
    for request in requests:
        byte_count += request.ByteSize()
        if batch.requests and byte_count > _MAX_BATCH_BYTES:
            break
        batch.requests.append(request)
    return batch


def _outcome_of(result: api.EvaluateBatchResponse.Result) -> api.EvaluateResponse | Error:
    if result.error_code == 0:
        return result.response
    return Error(_CODES.get(result.error_code, grpc.StatusCode.UNKNOWN), result.error_message)


def _error_of(failure: grpc.RpcError) -> Error:
    return Error(failure.code(), failure.details() or "")


def _ended_early() -> Error:
    return Error(grpc.StatusCode.INTERNAL, "the stream ended early")
