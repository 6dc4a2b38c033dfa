import os
import subprocess
import sys

import pytest
import typer

from sidestep.cli import commands
from sidestep.cli.app import group


def every_command(command, *words):
    yield words
    for name, inner in getattr(command, "commands", {}).items():
        yield from every_command(inner, *words, name)


PROGRAM = typer.main.get_command(group(commands, None))


@pytest.mark.parametrize("words", list(every_command(PROGRAM)), ids=" ".join)
def test_every_command_has_help(words, capsys):
    with pytest.raises(SystemExit) as ending:
        PROGRAM([*words, "--help"], prog_name="sidestep")
    assert ending.value.code == 0
    assert "Usage" in capsys.readouterr().out


@pytest.mark.parametrize("code_page", ["cp932", "gbk", "cp949", "ascii"])
def test_output_survives_a_code_page_that_lacks_its_characters(code_page):
    code = (
        "from sidestep.cli import app, console\n"
        "app.group = lambda *_: lambda **_: console.output.print('1\\xa0to\\xa02 \\u0e01')\n"
        "app.main()"
    )
    environment = os.environ | {"PYTHONIOENCODING": code_page}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert (done.returncode, done.stdout.strip()) == (0, b"1 to 2 ?")


def test_a_ctrl_c_that_lands_in_a_finaliser_still_stops_the_command():
    code = """
import signal, time
from sidestep.cli import app

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def work(**_):
    Finalised()
    for _ in range(2000):
        time.sleep(0.01)

app.group = lambda *_: work
app.main()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


def test_a_missing_argument_is_named(capsys):
    with pytest.raises(SystemExit) as ending:
        PROGRAM(["explore"], prog_name="sidestep")
    assert ending.value.code == 2
    assert "Missing argument" in capsys.readouterr().err
