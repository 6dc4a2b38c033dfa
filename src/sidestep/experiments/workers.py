"""Runs shared among processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Mapping
from multiprocessing.connection import Connection, wait

from sidestep.core.errors import SidestepError
from sidestep.experiments.runs import Run, TripBatch, batches, warm_up
from sidestep.jit.process_lock import take_turns_compiling

MAX_WORKERS = 1024
# A forked worker starts at once, with the kernels loaded and a notebook's classes defined.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_locally(runs: Mapping[int, Run], workers: int) -> Generator[TripBatch, None, None]:
    """With one worker the runs stay in this process, where a debugger can reach them.

    So do those of a policy: PyTorch's threads, JAX and GPUs do not survive a fork.
    """
    shared = {number: run for number, run in runs.items() if not run.agent.settings["policy"]}
    if (workers := min(workers, len(shared))) > 1:
        warm_up(shared.values())
        yield from _run_in_processes(shared, workers)
    for number, run in runs.items():
        if workers <= 1 or number not in shared:
            yield from batches(number, run)


def _run_in_processes(runs: Mapping[int, Run], workers: int) -> Generator[TripBatch, None, None]:
    context, waiting, processes = multiprocessing.get_context(START_METHOD), iter(runs), []
    busy: dict[Connection, int] = {}

    def assign(pipe: Connection) -> None:
        busy.pop(pipe, None)
        if (number := next(waiting, None)) is not None:
            busy[pipe] = number
            pipe.send(number)

    try:
        for _ in range(workers):
            pipe, far_end = context.Pipe()
            process = context.Process(target=_serve, args=(runs, far_end))  # type: ignore[attr-defined]
            process.start()
            processes.append((process, pipe))
            far_end.close()
            assign(pipe)
        while busy:
            for pipe in wait(list(busy)):  # type: ignore[assignment]
                try:
                    message = pipe.recv()
                    if message is None:
                        assign(pipe)
                except (EOFError, OSError):
                    raise SidestepError(
                        f"a worker died, perhaps for lack of memory, on {runs[busy[pipe]]}. "
                        "The same command resumes"
                    ) from None
                if isinstance(message, str):
                    raise SidestepError(message)
                if message is not None:
                    yield message
    finally:
        for process, _ in processes:
            process.kill()
        for process, pipe in processes:
            process.join()
            pipe.close()


def _serve(runs: Mapping[int, Run], pipe: Connection) -> None:
    """For each run's number, answer with its batches and then None, or with an error's text."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which decides
    threading.Thread(target=die_with_parent, daemon=True).start()
    take_turns_compiling()
    try:
        while True:
            number = pipe.recv()
            for batch in batches(number, runs[number]):
                pipe.send(batch)
            pipe.send(None)
    except SidestepError as error:
        pipe.send(str(error))
    except (EOFError, OSError):  # the parent is gone
        pass


def die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
