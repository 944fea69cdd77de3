"""Each way of writing a request gives the message that protobuf's own classes would."""

from typing import Any

import pandas as pd
import pytest
from google.protobuf import text_format

from fitmatrix._requests import build
from fitmatrix.v1.evaluation_pb2 import Options
from fitmatrix.v1.fit_service_pb2 import EvaluateMatrixRequest, EvaluateRequest, PlanServingRequest


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"rank_by": "decode"}, "rank_by: RANK_BY_DECODE"),
        ({"rank_by": "RANK_BY_TTFT"}, "rank_by: RANK_BY_TTFT"),
        ({"best_per": ["Model", "device-count"]}, "best_per: [AXIS_MODEL, AXIS_DEVICE_COUNT]"),
        ({"hardware": "RTX 4090", "device_counts": 2}, "hardware: 'RTX 4090' device_counts: 2"),
        ({"models": pd.Series(["a", "b"])}, "models: ['a', 'b']"),
        ({"device_counts": pd.Series([1, 2]).to_numpy()}, "device_counts: [1, 2]"),
        ({"worst_fit": "runs well"}, "filter { worst_fit: FIT_RUNS_WELL }"),
        ({"min_parameter_count": 7e9}, "filter { min_parameter_count: 7000000000 }"),
        ({"whole_machine": True}, "buyer { whole_machine: true }"),
        ({"requests_per_second": 5}, "options { traffic { requests_per_second: 5 } }"),
        ({"gpu_layers": 0, "limit": None}, "options { gpu_layers: 0 }"),
        ({"basket": {}}, "basket {}"),
        (
            {"concurrency": 2, "options": Options(context_tokens=8)},
            "options { concurrency: 2 context_tokens: 8 }",
        ),
        (
            {"machines": {"id": "a", "devices": [{"hardware": "T4"}], "labels": {"sku": "7"}}},
            "machines { id: 'a' devices { hardware: 'T4' } labels { key: 'sku' value: '7' } }",
        ),
    ],
)
def test_fields_mean_what_the_text_format_says(fields: dict[str, Any], text: str) -> None:
    expected = text_format.Parse(text, EvaluateMatrixRequest())
    assert build(EvaluateMatrixRequest, fields) == expected
    assert build(EvaluateMatrixRequest, expected) == expected


def test_a_later_layer_replaces_lists_and_leaves_the_earlier_alone() -> None:
    first = EvaluateMatrixRequest(models=["a"], limit=3, options=Options(concurrency=2))
    built = build(EvaluateMatrixRequest, first, {"models": "b", "limit": 0, "runtime": "vllm"})
    assert built == EvaluateMatrixRequest(
        models=["b"], options=Options(concurrency=2, runtime="vllm")
    )
    assert first == EvaluateMatrixRequest(models=["a"], limit=3, options=Options(concurrency=2))


def test_a_plan_takes_its_own_target_and_the_rate_of_its_traffic() -> None:
    built = build(PlanServingRequest, {"min_decode_tokens_per_second": 9, "requests_per_second": 2})
    text = "min_decode_tokens_per_second: 9 options { traffic { requests_per_second: 2 } }"
    assert built == text_format.Parse(text, PlanServingRequest())


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"contex_tokens": 1}, "contex_tokens: .* did you mean context_tokens"),
        ({"options": {"model": "a"}}, r"options\.model: Options has no such field"),
        ({"view": "short"}, "view: cannot be 'short': choose one of basic, full"),
        ({"context_tokens": 1.5}, "context_tokens: cannot be 1.5: it is not a whole number"),
        ({"context_tokens": float("nan")}, "context_tokens: cannot be nan"),
        ({"context_tokens": 1 << 40}, "context_tokens: cannot be 1099511627776"),
        ({"model": ["a", "b"]}, r"model: cannot be \['a', 'b'\]"),
        ({"machine": {"devices": ["T4"]}}, r"machine\.devices\[0\]: 'T4' is not a dict"),
        ({"machine": {"labels": {"sku": 7}}}, r"machine\.labels: cannot be"),
        ({"machine": Options()}, "machine: .* is not a dict or a Machine"),
        ({"hardware": "T4", "machine": {}}, "machine: give this or hardware, not both"),
    ],
)
def test_a_bad_field_is_named(fields: dict[str, Any], complaint: str) -> None:
    with pytest.raises(ValueError, match=complaint):
        build(EvaluateRequest, fields)
