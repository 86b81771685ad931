"""Running the job of any rule: calling the function that planning chose, with its files and settings."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TextIO, get_type_hints

import msgspec

from shapeseek.core.errors import UserError
from shapeseek.core.gpu import claimed_gpu, gpu_problem
from shapeseek.core.messages import log_to_stderr
from shapeseek.workflow import last_words

_GPU_LOCKS = Path(".snakemake/gpus")


def run_job(snakemake: Any) -> None:
    """Call the function of `params.job`, which `planning.job.Job` wrote.

    The function gets those of the following that it has a parameter for: the rule's inputs and outputs by their names,
    the job's settings, `threads`, `device`, `code_version`, and `terminal`, a stream for progress. A writer may also
    take the whole `config`.
    """
    with _logged(snakemake) as terminal, _device(snakemake) as device:
        job = snakemake.params.job
        files = [item for item in (*snakemake.input.items(), *snakemake.output.items()) if item[1]]
        values = {name: str(paths) if isinstance(paths, str) else list(map(str, paths)) for name, paths in files}
        values |= job["settings"] | {"threads": snakemake.threads, "code_version": job["code"], "terminal": terminal}
        values |= {"device": device, "config": snakemake.config}
        call = _with_typed_arguments(resolve_name(job["function"]), values)
        if job["writer"]:
            _with_typed_arguments(resolve_name(job["writer"]), values | {"paths": list(snakemake.output)})(make=call)
        else:
            call()


def _with_typed_arguments(function: Callable[..., object], values: dict[str, Any]) -> Callable[..., object]:
    """Snakemake carries only plain data, so each value is turned back into the type that its parameter declares."""
    arguments = {
        name: values[name] if hint is TextIO else msgspec.convert(values[name], hint, dec_hook=lambda kind, x: kind(x))
        for name, hint in get_type_hints(function).items()
        if name in values
    }
    return partial(function, **arguments)


@contextmanager
def _logged(snakemake: Any) -> Iterator[TextIO]:
    """Send all output, that of native libraries too, to the rule's log, and yield the terminal.

    A failure is shown on the terminal as well: a user's mistake as its message, and anything else with its traceback.
    """
    with os.fdopen(os.dup(2), "w") as terminal, Path(snakemake.log[0]).open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        log_to_stderr()
        try:
            yield terminal
        except Exception as error:
            message = f"error: {error}" if isinstance(error, UserError) else traceback.format_exc()
            print(message, file=sys.stderr)
            print(f"\n{message}\n", file=terminal)
            if isinstance(error, UserError):
                last_words.leave(message)
            sys.exit(1)


@contextmanager
def _device(snakemake: Any) -> Iterator[str]:
    """Yield "cuda" for a job that requested a GPU, and else "cpu".

    So a job neither takes another job's GPU nor crawls along without its own. The device is no parameter of a job,
    and choosing another one repeats nothing.
    """
    if not int(snakemake.resources.get("gpu") or 0):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        yield "cpu"
        return
    with claimed_gpu(_GPU_LOCKS):
        if problem := gpu_problem():
            raise UserError(f"this job asked for a GPU, but {problem}; install a CUDA build, or set device=cpu")
        yield "cuda"
