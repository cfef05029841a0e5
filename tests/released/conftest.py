import tarfile
from pathlib import Path

import pytest


@pytest.fixture
def unpack(tmp_path):
    """Gives a folder with what the released version stored under a name."""

    def unpack(name):
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
            archive.extractall(tmp_path / name, filter="data")
        return tmp_path / name

    return unpack
