"""Opens the connection to a server, with or without TLS."""

import ipaddress
import os
from dataclasses import dataclass
from pathlib import Path

import grpc

FilePath = str | os.PathLike[str]

_OPTIONS = {
    # Spreads calls over all the addresses of a name.
    "grpc.lb_policy_name": "round_robin",
    "grpc.max_receive_message_length": 64 << 20,
    # gRPC's own pauses between connections grow to two minutes.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 2_000,
    # A stream may have no deadline, so pings are what notices a host that vanished.
    "grpc.keepalive_time_ms": 30_000,
    "grpc.http2.max_pings_without_data": 0,
}


@dataclass(frozen=True, kw_only=True)
class Tls:
    """The PEM files for a connection over TLS.

    Attributes:
        ca: The authorities to trust. Default: gRPC's public ones.
        cert: The client's certificate chain, for mutual TLS.
        key: Its unencrypted key.
    """

    ca: FilePath | None = None
    cert: FilePath | None = None
    key: FilePath | None = None

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise ValueError("Tls needs both cert and key, or neither")


def open_channel(address: str, tls: Tls | None) -> grpc.Channel:
    """Returns a channel, which connects at its first call."""
    if address.startswith(("http://", "https://")):
        raise ValueError(f"{address!r} is a URL; give HOST:PORT, as in the server's --listen")
    options = list(_OPTIONS.items())
    if _is_loopback(address):
        options.append(("grpc.enable_http_proxy", 0))
    if tls is None:
        return grpc.insecure_channel(address, options)
    credentials = grpc.ssl_channel_credentials(
        root_certificates=_read_pem(tls.ca),
        private_key=_read_pem(tls.key),
        certificate_chain=_read_pem(tls.cert),
    )
    return grpc.secure_channel(address, credentials, options)


def _read_pem(path: FilePath | None) -> bytes | None:
    if path is None:
        return None
    pem = Path(path).read_bytes()
    # gRPC would report only a failure to connect.
    if b"-----BEGIN " not in pem:
        raise ValueError(f"{path} is not a PEM file")
    return pem


def _is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
