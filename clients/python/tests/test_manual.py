"""Runs the examples of docs/python.md."""

import re
from pathlib import Path
from typing import Any

import pytest

from fitmatrix import DEFAULT_COLUMNS
from servers import ROOT, Server, price_overlay

PAGE = (ROOT / "docs/python.md").read_text()

# By the heading that they are under.
EXAMPLES = {
    section.partition("\n")[0]: "".join(blocks)
    for section in PAGE.split("\n## ")
    if (blocks := re.findall(r"```python\n(.*?)```", section, re.DOTALL))
}


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def run_examples(server: Server, *headings: str) -> dict[str, Any]:
    """Returns the variables of the first example and those under `headings`, run in turn."""
    script = "".join(EXAMPLES[heading] for heading in ("Ask", *headings))
    assert script.count("127.0.0.1:50051") == 1
    variables: dict[str, Any] = {}
    exec(script.replace("127.0.0.1:50051", server.address), variables)
    variables["client"].close()
    return variables


def test_every_example_runs(server: Server, capsys: pytest.CaptureFixture[str]) -> None:
    assert list(EXAMPLES) == ["Ask", "Batches", "Matrices", "Parquet", "What changed overnight"]
    variables = run_examples(server, "Batches", "Matrices")
    printed = capsys.readouterr().out
    assert "runs well" in printed
    assert "NOT_FOUND" in printed
    assert "tok/s  rtx-5090-32gb" in printed
    assert len(variables["plans"]) == 3
    assert sorted(variables["fastest"].index) == ["rtx-3060-12gb", "rtx-4090-24gb"]


def test_the_default_columns_are_listed() -> None:
    listed = PAGE.partition("The default columns are")[2].partition("\n\n")[0]
    assert tuple(re.findall("`(.*?)`", listed)) == DEFAULT_COLUMNS


def test_the_diff_finds_a_new_price_and_a_new_model(own_server: Server, tmp_path: Path) -> None:
    own_server.restart(price_overlay(tmp_path, 1500))
    run_examples(own_server, "Parquet")
    Path("today.parquet").rename("yesterday.parquet")
    model = tmp_path / "model.textproto"
    model.write_text('format_version: 1 models { id: "house-12b" parameter_count: 12000000000 }')
    own_server.restart(price_overlay(tmp_path, 1400), f"--catalog={model}")

    variables = run_examples(own_server, "Parquet", "What changed overnight")

    changes = variables["changes"]
    added, changed = (changes[changes["change"] == kind] for kind in ("added", "changed"))
    assert len(added) + len(changed) == len(changes)
    assert sorted(zip(added["model_id"], added["hardware_id"], strict=True)) == [
        ("house-12b", "rtx-3060-12gb"),
        ("house-12b", "rtx-4090-24gb"),
    ]
    # Every other model, on the one device of the two.
    assert len(changed) == variables["summary"].row_count / 2 - 1
    prices = zip(changed["hardware_id"], changed["old_price"], changed["new_price"], strict=True)
    assert set(prices) == {("rtx-4090-24gb", 1500, 1400)}
    assert len(set(variables["versions"]["version"])) == 3  # Two catalogs, and one engine.
