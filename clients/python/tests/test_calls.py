"""Evaluations, plans and batches, and their errors."""

import pickle
from typing import Any

import grpc
import pytest
from google.protobuf import json_format

from fitmatrix import Client, Error
from fitmatrix.v1 import fit_service_pb2 as api
from servers import BINARY, Server, run

PAIRING: dict[str, Any] = {"model": "qwen3-8b", "hardware": "RTX 4090"}


def test_a_report_is_the_command_lines(client: Client) -> None:
    printed = run(BINARY, "evaluate", *PAIRING.values(), "--context_tokens=8192", "--format=json")
    expected = json_format.Parse(printed, api.EvaluateResponse())
    assert client.evaluate(PAIRING, context_tokens=8192) == expected


def test_plans_meet_their_target_and_the_cheapest_is_first(client: Client) -> None:
    plans = client.plan(
        model="qwen3-8b",
        hardware=["L40S", "H200"],
        workload="chat",
        requests_per_second=5,
        max_ttft_p95_ms=900,
    ).plans
    assert len(plans) == 2
    assert plans[0].cost.per_hour <= plans[1].cost.per_hour
    assert all(0 < plan.evaluation.serving.ttft_p95_ms <= 900 for plan in plans)


def test_an_error_has_the_servers_code_and_message(client: Client) -> None:
    with pytest.raises(Error, match=r"^NOT_FOUND: .*rtx-4090-24gb") as caught:
        client.evaluate(PAIRING, hardware="RTX 4091")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.code is grpc.StatusCode.NOT_FOUND
    assert '"RTX 4091"' in copy.message


def test_every_call_to_a_hung_server_ends_at_its_deadline(
    own_server: Server, own_client: Client
) -> None:
    own_server.freeze()
    with Client(own_server.address, timeout=0.02) as hasty:
        for call in (
            lambda: hasty.evaluate(PAIRING),
            lambda: own_client.evaluate(PAIRING, timeout=0.02),
            lambda: own_client.plan(model="qwen3-8b", requests_per_second=1, timeout=0.02),
            lambda: list(own_client.batch([PAIRING], timeout=0.02)),
            lambda: own_client.matrix(timeout=0.02).to_arrow(),
        ):
            with pytest.raises(Error, match=r"^DEADLINE_EXCEEDED"):
                call()


def test_a_batch_gives_what_evaluate_would_and_a_bad_item_fails_alone(client: Client) -> None:
    first, bad, last = client.batch(
        [PAIRING, {"model": "qwen3-8b", "hardware": "RTX 4091"}, {**PAIRING, "workload": "rag"}],
        workload="chat",
        view="basic",
    )
    assert first == client.evaluate(PAIRING, workload="chat", view="basic")
    assert last == client.evaluate(PAIRING, workload="rag", view="basic")
    assert isinstance(bad, Error)
    assert bad.code is grpc.StatusCode.NOT_FOUND


def test_a_batch_is_sent_in_parts_within_the_servers_limit() -> None:
    requests = [{**PAIRING, "concurrency": count} for count in range(1, 11)]
    with Server("--max_batch_requests=4") as server, Client(server.address) as client:
        with pytest.raises(Error, match="max_batch_requests"):
            list(client.batch(requests))
        results = list(client.batch(requests, batch_size=4, view="basic"))
    counts = [r.evaluation.options.concurrency for r in results if not isinstance(r, Error)]
    assert counts == list(range(1, 11))


def test_a_batch_of_more_bytes_than_one_request_may_have_is_divided(client: Client) -> None:
    # 6 MB, where the server takes 4 MiB. Each is refused alone, for its name.
    results = list(client.batch([{"model": "x" * 100_000}] * 60, hardware="T4"))
    assert [isinstance(result, Error) for result in results] == [True] * 60


def test_an_empty_batch_has_no_results(client: Client) -> None:
    assert list(client.batch([])) == []


def test_a_batch_that_cannot_be_built_is_refused_at_once(client: Client) -> None:
    with pytest.raises(ValueError, match=r"requests\[1\]\.modle: .* did you mean mode"):
        client.batch([PAIRING, {"modle": "a"}])
    with pytest.raises(ValueError, match="a list of requests"):
        client.batch(PAIRING)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="batch_size"):
        client.batch([PAIRING], batch_size=0)
