import pytest

from sidestep import load_map


@pytest.fixture
def saved(tmp_path):
    """Write a text exactly as it is, and give its path."""

    def save(text):
        (tmp_path / "sample").write_bytes(text.encode())
        return tmp_path / "sample"

    return save


@pytest.fixture
def read(saved):
    return lambda text: load_map(saved(text))
