import shutil
import textwrap
from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path):
    """Write an experiment's file, beside `mine.py` with a user's classes."""
    shutil.copy(Path(__file__).with_name("own_classes.py"), tmp_path / "mine.py")

    def write(text, name="trial.toml"):
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than a small experiment's trips."""
    monkeypatch.setattr("sidestep.experiments.report.MAX_DRAWN_WORLDS", 0)
