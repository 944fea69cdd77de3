"""Real servers on loopback."""

import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[3]
BINARY = os.environ.get("FITMATRIX_BINARY", str(ROOT / "build/fitmatrix"))

# Only so that a fault ends the test; nothing should come near it.
PATIENCE_SECONDS = 120


class Server:
    """One `fitmatrix serve` at a time, always at the same address."""

    def __init__(self, *flags: str) -> None:
        self.address = "127.0.0.1:0"
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        self.start(*flags)

    def start(self, *flags: str) -> None:
        """Starts a process with an empty log, and waits until it listens."""
        with self._log.open("wb") as log:
            command = [BINARY, "serve", f"--listen={self.address}", *flags]
            self._process = subprocess.Popen(command, stderr=log)
        self.address = self.wait_for(event="listening")["grpc"]

    def kill(self) -> None:
        """Ends the process with no chance to finish its streams."""
        self._process.kill()
        self._process.wait()

    def freeze(self) -> None:
        """Stops the process, which keeps its port and answers nothing."""
        self._process.send_signal(signal.SIGSTOP)
        os.waitpid(self._process.pid, os.WUNTRACED)

    def restart(self, *flags: str) -> None:
        """Kills the process, and starts another."""
        self.kill()
        self.start(*flags)

    def wait_for(self, **fields: str) -> dict[str, Any]:
        """Returns the first line of this process's log that has `fields`, once there is one."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            whole_lines = self._log.read_text().split("\n")[:-1]
            for line in whole_lines:
                entry: dict[str, Any] = json.loads(line) if line.startswith("{") else {}
                if fields.items() <= entry.items():
                    return entry
            time.sleep(0.01)
        self.kill()
        raise AssertionError(f"no {fields} in the server's log:\n{self._log.read_text()}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()
        self._folder.cleanup()


def price_overlay(folder: Path, price_usd: int) -> str:
    """Returns the flag for a catalog in which an RTX 4090 has that price."""
    file = folder / "prices.textproto"
    file.write_text(f'format_version: 1\nhardware {{ id: "rtx-4090-24gb" price_usd: {price_usd} }}')
    return f"--catalog={file}"


def run(*command: str | Path, **options: Any) -> str:
    """Returns the standard output of a command, which must succeed."""
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return str(result.stdout)
