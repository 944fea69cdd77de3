"""The package installs each way, and then answers.

No index is asked. Each new environment sees its interpreter's own packages, and pip checks the
requirements against those.
"""

import os
import sys
import tomllib
from pathlib import Path

import pytest

from fitmatrix import Client
from servers import BINARY, ROOT, Server, run

PACKAGE = ROOT / "clients/python"
PROJECT = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]
DEBIAN_PYTHON = Path("/usr/bin/python3")

# Without the copy of the client that the other tests use.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

JOB = """
import sys, fitmatrix
from importlib import resources
assert fitmatrix.__file__.startswith(sys.prefix), fitmatrix.__file__
assert all((resources.files("fitmatrix") / f).is_file() for f in ["py.typed", "v1/model_pb2.pyi"])
with fitmatrix.Client(sys.argv[1]) as client:
    machine = {"id": "tower", "devices": {"hardware": "T4"}, "labels": {"sku": "A-17"}}
    print(client.evaluate(model="qwen3-8b", machine=machine).evaluation.machine_labels["sku"])
    print(*(r.code.name for r in client.batch([{"model": "none such"}], hardware="T4")))
    print(*(row.rank for row in client.matrix(hardware="T4", rank_by="decode", limit=2).rows()))
"""


@pytest.fixture(scope="module")
def dist(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Returns a folder with an sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "-o", folder, PACKAGE, env=ENVIRONMENT)
    return folder


def install_and_ask(base: str | Path, requirement: str, folder: Path, server: Server) -> list[str]:
    """Returns the lines of JOB, run in a new environment of the interpreter `base`."""
    run(base, "-m", "venv", "--without-pip", "--system-site-packages", folder, env=ENVIRONMENT)
    python = folder / "bin/python"
    pip = [sys.executable, "-m", "pip", "--isolated", f"--python={python}", "install"]
    run(*pip, "--no-index", "--no-build-isolation", "--no-compile", requirement, env=ENVIRONMENT)
    return run(python, "-c", JOB, server.address, cwd=folder, env=ENVIRONMENT).splitlines()


ANSWERS = ["A-17", "NOT_FOUND", "1 2"]


@pytest.mark.parametrize("pattern", ["*.whl", "*.tar.gz"])
def test_a_built_file_installs(dist: Path, pattern: str, tmp_path: Path, server: Server) -> None:
    (file,) = dist.glob(pattern)
    assert install_and_ask(sys.executable, f"{file}[pandas]", tmp_path, server) == ANSWERS


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_git_url_installs(tmp_path: Path, server: Server) -> None:
    url = f"fitmatrix[arrow] @ git+{ROOT.as_uri()}#subdirectory=clients/python"
    assert install_and_ask(sys.executable, url, tmp_path, server) == ANSWERS


@pytest.mark.skipif(
    not Path("/usr/lib/python3.11").is_dir() or not Path("/etc/debian_version").exists(),
    reason="the oldest versions allowed are Debian 12's",
)
def test_the_wheel_runs_on_the_oldest_that_it_allows(
    dist: Path, tmp_path: Path, server: Server
) -> None:
    (wheel,) = dist.glob("*.whl")
    assert install_and_ask(DEBIAN_PYTHON, str(wheel), tmp_path, server) == ANSWERS
    script = (
        "import grpc, google.protobuf as protobuf\n"
        "print(f'grpcio>={grpc.__version__} protobuf>={protobuf.__version__}')"
    )
    assert run(tmp_path / "bin/python", "-c", script).split() == PROJECT["dependencies"]


def test_the_package_has_the_servers_version() -> None:
    assert PROJECT["version"] in run(BINARY, "--version").split()


def test_a_missing_extra_gives_the_remedy(
    client: Client, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    for module in ("pandas", "pyarrow", "pyarrow.parquet"):
        monkeypatch.setitem(sys.modules, module, None)
    matrix = client.matrix(limit=1)
    with pytest.raises(ImportError, match=r"`pip install pandas pyarrow`.*fitmatrix\[pandas\]"):
        matrix.to_pandas()
    with pytest.raises(ImportError, match=r"`pip install pyarrow`.*fitmatrix\[arrow\]"):
        matrix.to_arrow()
    with pytest.raises(ImportError, match=r"`pip install pyarrow`.*fitmatrix\[arrow\]"):
        matrix.to_parquet(tmp_path / "a.parquet")
