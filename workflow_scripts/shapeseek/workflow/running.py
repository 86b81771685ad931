"""What every adapter does around its one call."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from shapeseek.core.errors import UserError
from shapeseek.core.messages import log_to_stderr


@contextmanager
def logged(snakemake: Any) -> Iterator[TextIO]:
    """Send all output, native libraries' too, to the rule's log. Yields the terminal, for progress.

    A failure is shown on the terminal as well: a user's mistake as its message, anything else with its traceback.
    """
    with os.fdopen(os.dup(2), "w") as terminal, Path(snakemake.log[0]).open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        log_to_stderr()
        try:
            _check_gpu(snakemake)
            yield terminal
        except Exception as error:
            message = f"error: {error}" if isinstance(error, UserError) else traceback.format_exc()
            print(message, file=sys.stderr)
            print(f"\n{message}\n", file=terminal)
            sys.exit(1)


def _check_gpu(snakemake: Any) -> None:
    """A job uses a GPU just if it asked for one, so it neither takes another job's nor crawls along without its own."""
    if not int(snakemake.resources.get("gpu") or 0):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    elif not import_module("torch").cuda.is_available():
        raise UserError("this job asked for a GPU, but its PyTorch sees none; install a CUDA build, or set device=cpu")
