"""A client for fitmatrix: can this LLM run on this hardware, and how fast?

    with fitmatrix.Client("127.0.0.1:50051") as client:
        report = client.evaluate(model="qwen3-8b", hardware="RTX 4090")
        frame = client.matrix(hardware="RTX 4090", rank_by="decode", limit=10).to_pandas()

Answers are the API's own messages, whose classes are in `fitmatrix.v1`.
"""

from fitmatrix._channel import Tls
from fitmatrix._client import Client
from fitmatrix._errors import Error, MatrixWarning, VersionChangedError
from fitmatrix._matrix import DEFAULT_COLUMNS, Matrix

__all__ = [
    "DEFAULT_COLUMNS",
    "Client",
    "Error",
    "Matrix",
    "MatrixWarning",
    "Tls",
    "VersionChangedError",
]
