"""Running someone's mouse as a program, which may hang, die or print anything."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from typing import IO

from sidestep.core.errors import SidestepError
from sidestep.mazes.mouse.protocol import Exchange, MouseFailure, MouseStopped

MAX_LINE = 4096  # bytes


def run_program(arguments: Sequence[str], respond: Exchange, seconds: float) -> None:
    """Answer a program's commands until it exits. Raises MouseFailure unless it does so cleanly."""
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            arguments, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        is_script = os.path.isfile(arguments[0])  # noqa: PTH113 (Path's may raise)
        hint = '. Give the whole command, such as "python mouse.py" or "./mouse"' * is_script
        raise SidestepError(f"cannot run {arguments[0]!r}: {error.strerror}{hint}") from None
    assert process.stdin and process.stdout and process.stderr  # noqa: PT018

    timed_out, last_words = threading.Event(), deque[str](maxlen=1)

    def watch() -> None:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            timed_out.set()
        _kill(process)  # also ends any child that would hold the pipes open

    threads = (
        threading.Thread(target=watch, daemon=True),
        threading.Thread(target=last_words.extend, args=[_lines(process.stderr)], daemon=True),
    )
    last_command = None
    try:
        for thread in threads:
            thread.start()
        for last_command in _lines(process.stdout):
            if reply := respond(last_command):
                with contextlib.suppress(OSError):  # it need not wait for its last reply
                    os.write(process.stdin.fileno(), f"{reply}\n".encode())
        process.wait()
    finally:
        _kill(process)
        for thread in threads:
            thread.join()
        for stream in (process.stdin, process.stdout, process.stderr):
            stream.close()

    if timed_out.is_set():
        stage = "no command came (is each line flushed?)"
        if last_command:
            stage = f"its last command was {last_command[:60]!r}"
        raise MouseStopped(f"did not finish in {seconds:g} s; {stage}")
    if process.returncode:
        words = "".join(f": {line[:200]}" for line in last_words)
        raise MouseFailure(f"exited with status {process.returncode}{words}")


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """The lines that are not blank, with nothing in them that could drive a terminal."""
    while raw := stream.readline(MAX_LINE):
        if line := " ".join(raw.decode(errors="replace").split()):
            yield line if line.isprintable() else ascii(line)[1:-1]


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End a program and its children. A launcher such as `py` runs the mouse as a child."""
    with contextlib.suppress(OSError):  # it may be gone already
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
