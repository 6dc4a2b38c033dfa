import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from sidestep.cli.app import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would the commands that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public maps, mazes and crowds, which is not part of the project."""
    folder = Path(os.environ.get("SIDESTEP_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no folder of public maps and recordings; SIDESTEP_DATA names one")
    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run `sidestep` with the given arguments in an empty folder.

    It runs in this process, whose kernels are loaded already. With `apart`, or with any option of
    `subprocess.run`, it gets a process of its own.
    """

    def run(*arguments, apart=False, **options):
        words = ["sidestep", *map(str, arguments)]
        if apart or options:
            options |= {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 300}
            return subprocess.run([sys.executable, "-m", *words], **options)
        capsys.readouterr()
        with monkeypatch.context() as patch, warnings.catch_warnings():
            patch.chdir(tmp_path)
            patch.setattr(sys, "argv", words)
            patch.setattr(sys, "unraisablehook", sys.unraisablehook)  # so that it is put back
            with pytest.raises(SystemExit) as stop:
                main()
        return subprocess.CompletedProcess(words, stop.value.code, *capsys.readouterr())

    return run
