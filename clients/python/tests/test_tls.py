"""TLS, and mutual TLS."""

from pathlib import Path

import pytest

from fitmatrix import Client, Error, Tls
from servers import Server, run


def issue(folder: Path, name: str) -> tuple[Path, Path]:
    """Returns a certificate for 127.0.0.1 that signs itself, and its key."""
    cert, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = "openssl req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(*command.split(), *names, "-out", cert, "-keyout", key)
    return cert, key


def outcome(server: Server, tls: Tls | bool) -> str:
    with Client(server.address, tls=tls, max_retries=0) as client:
        try:
            return client.evaluate(model="qwen3-8b", hardware="T4").model.id
        except Error as error:
            return str(error.code.name)


def test_a_server_is_trusted_only_by_its_authority(tmp_path: Path) -> None:
    cert, key = issue(tmp_path, "server")
    with Server(f"--tls_cert={cert}", f"--tls_key={key}") as server:
        assert outcome(server, Tls(ca=cert)) == "qwen3-8b"
        assert outcome(server, True) == "UNAVAILABLE"
        assert outcome(server, False) == "UNAVAILABLE"


def test_a_client_shows_its_certificate(tmp_path: Path) -> None:
    ca, server_key = issue(tmp_path, "server")
    cert, key = issue(tmp_path, "client")
    with Server(f"--tls_cert={ca}", f"--tls_key={server_key}", f"--tls_client_ca={cert}") as server:
        assert outcome(server, Tls(ca=ca, cert=cert, key=key)) == "qwen3-8b"
        assert outcome(server, Tls(ca=ca)) == "UNAVAILABLE"


def test_bad_settings_are_refused_before_any_call(server: Server) -> None:
    with pytest.raises(ValueError, match="both cert and key"):
        Tls(cert="client.pem")
    with pytest.raises(ValueError, match="not a PEM file"):
        Client(server.address, tls=Tls(ca=__file__.replace("test_tls", "conftest")))
    with pytest.raises(ValueError, match="give HOST:PORT"):
        Client(f"https://{server.address}")
