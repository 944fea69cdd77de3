"""Generates the package `fitmatrix.v1` from the project's protos, as a wheel is built.

protoc's own Python modules refuse any protobuf runtime older than that protoc, which would
make the wheel's requirements depend on the day it was built. So protoc gives only the
descriptors and the type stubs, and the modules take the form that protoc 3.21 wrote, which
every runtime since then loads.
"""

import shutil
import tempfile
from importlib import resources
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from grpc_tools import protoc
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "fitmatrix/v1"

MODULE = '''\
"""The messages of {file}. Generated; do not edit."""

from google.protobuf import descriptor_pool as _descriptor_pool
from google.protobuf.internal import builder as _builder

{imports}
DESCRIPTOR = _descriptor_pool.Default().AddSerializedFile({descriptor!r})
_builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())
_builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
'''


def _module_name(proto_file: str) -> str:
    return proto_file.removesuffix(".proto").replace("/", ".") + "_pb2"


def _module_text(file: FileDescriptorProto) -> str:
    imports = "".join(f"import {_module_name(name)}\n" for name in file.dependency)
    return MODULE.format(file=file.name, imports=imports, descriptor=file.SerializeToString())


def _find_protos(root: Path) -> Path:
    """Returns the folder of protos: an sdist's own, or else the repository's."""
    for folder in (root / "proto", root.parent.parent / "proto"):
        if (folder / PACKAGE).is_dir():
            return folder
    raise FileNotFoundError(
        f"proto/{PACKAGE} is missing; build from an sdist or a whole checkout of fitmatrix"
    )


def _generate(protos: Path, source: Path) -> None:
    """Replaces `PACKAGE` under `source` with the modules and stubs of `protos`."""
    shutil.rmtree(source / PACKAGE, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        descriptors = Path(scratch, "descriptors.binpb")
        arguments = [
            f"--proto_path={protos}",
            f"--proto_path={resources.files('grpc_tools') / '_proto'}",
            f"--descriptor_set_out={descriptors}",
            f"--pyi_out={source}",
            *sorted(str(file) for file in (protos / PACKAGE).glob("*.proto")),
        ]
        if protoc.main(["protoc", *arguments]) != 0:
            raise RuntimeError(f"protoc could not compile {protos}")
        files = FileDescriptorSet.FromString(descriptors.read_bytes()).file
    (source / PACKAGE / "__init__.py").write_text('"""The messages of the API."""\n')
    for file in files:
        module = source / (file.name.removesuffix(".proto") + "_pb2.py")
        module.write_text(_module_text(file))


class ProtoHook(BuildHookInterface):  # type: ignore[type-arg]
    """Puts the protos in an sdist, and what they generate in a wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Runs before each target is built."""
        root = Path(self.root)
        protos = _find_protos(root)
        if self.target_name == "sdist":
            build_data["force_include"][str(protos / PACKAGE)] = f"proto/{PACKAGE}"
        else:
            # In the source tree, where an editable install and mypy find it too.
            _generate(protos, root / "src")
            build_data["artifacts"].append(f"/src/{PACKAGE}")
