"""The bounds on trying again, with no real pauses."""

import pytest
from grpc import StatusCode

from fitmatrix import Error, VersionChangedError, _retries
from fitmatrix._retries import Retries
from fitmatrix._versions import VersionCheck
from fitmatrix.v1.fit_service_pb2 import EvaluateMatrixResponse


@pytest.fixture(autouse=True)
def pauses(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    pauses: list[float] = []
    monkeypatch.setattr(_retries, "sleep", pauses.append)
    return pauses


def fail_until_given_up(retries: Retries, code: StatusCode) -> Error:
    for _ in range(100):
        try:
            retries.pause_or_raise(Error(code, "cause"))
        except Error as error:
            return error
    raise AssertionError("it never gave up")


@pytest.mark.parametrize(
    ("code", "has_answered", "retry_count"),
    [
        (StatusCode.UNAVAILABLE, False, 2),
        (StatusCode.UNAVAILABLE, True, 12),
        (StatusCode.RESOURCE_EXHAUSTED, False, 0),
        (StatusCode.RESOURCE_EXHAUSTED, True, 12),
        (StatusCode.INVALID_ARGUMENT, True, 0),
        (StatusCode.DEADLINE_EXCEEDED, True, 0),
    ],
)
def test_the_count_of_retries(
    pauses: list[float], code: StatusCode, has_answered: bool, retry_count: int
) -> None:
    retries = Retries(12, None)
    if has_answered:
        retries.note_progress()
    assert fail_until_given_up(retries, code).args == (code, "cause")
    assert len(pauses) == retry_count


def test_pauses_double_to_a_limit_and_progress_starts_them_again(pauses: list[float]) -> None:
    retries = Retries(7, None)
    for _ in range(2):
        retries.note_progress()
        fail_until_given_up(retries, StatusCode.UNAVAILABLE)
    assert pauses == pytest.approx([0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 3.2] * 2, rel=0.21)


def test_no_pause_outlasts_the_deadline(pauses: list[float]) -> None:
    error = fail_until_given_up(Retries(12, 0), StatusCode.UNAVAILABLE)
    assert error.code is StatusCode.DEADLINE_EXCEEDED
    assert error.message.endswith("UNAVAILABLE: cause")
    assert pauses == []


def test_a_changed_engine_is_not_continued() -> None:
    check = VersionCheck()
    check(EvaluateMatrixResponse(catalog_version="c", engine_version="e1"))
    with pytest.raises(VersionChangedError, match="engine e1 to catalog c and engine e2"):
        check(EvaluateMatrixResponse(catalog_version="c", engine_version="e2"))
