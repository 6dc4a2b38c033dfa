"""The `sidestep` program: finds the commands, and turns errors into exit statuses."""

import atexit
import codecs
import errno
import gc
import io
import pkgutil
import signal
import sys
import threading
import unicodedata
import warnings
from importlib import import_module
from types import ModuleType
from typing import Any

import typer

from sidestep.cli import commands
from sidestep.cli.console import BAD_INPUT, INTERRUPTED, report_error, report_warning
from sidestep.core.errors import SidestepError

SUMMARY = "Get an agent to its goal across an unknown map, among moving obstacles."


def group(package: ModuleType, summary: str | None) -> typer.Typer:
    """A command for each module of a package: its function `command`, under the module's name."""
    app = typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    for found in pkgutil.iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{found.name}")
        if found.ispkg:
            app.add_typer(group(module, module.__doc__), name=found.name)
        else:
            settings = getattr(module, "CONTEXT_SETTINGS", None)
            app.command(found.name.replace("_", "-"), context_settings=settings)(module.command)
    return app


def _plain_stand_in(error: Any) -> tuple[str, int]:
    """For characters that the output's code page lacks, such as the no-break space in cp932."""
    plain = unicodedata.normalize("NFKC", error.object[error.start : error.end])
    return plain.encode("ascii", "replace").decode(), error.end


def _repeat_lost_interrupt(lost: Any) -> None:
    """Python drops a Ctrl-C that lands in a finaliser, as one in twenty does while compiling."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def main() -> None:
    sys.unraisablehook = _repeat_lost_interrupt
    atexit.register(gc.freeze)  # or Python would search all of Numba for garbage on its way out
    warnings.showwarning = lambda message, *_: report_warning(str(message))
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("plain", _plain_stand_in)
        sys.stdout.reconfigure(errors="plain")
    try:
        group(commands, SUMMARY)(prog_name="sidestep")
    except SidestepError as error:
        report_error(str(error))
        sys.exit(BAD_INPUT)
    except (MemoryError, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.ENOMEM:
            raise
        report_error("there is not enough memory for this")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:  # before Typer was there to catch it
        sys.exit(INTERRUPTED)
