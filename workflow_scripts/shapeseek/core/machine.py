"""What the local machine can give, found without loading torch, and how much of it a command may use."""

import gc
import os
from dataclasses import dataclass
from pathlib import Path

from shapeseek.core.arguments import DEVICES, choice, number, whole_number

_MEMORY_SHARE = 0.85


@dataclass(frozen=True)
class RunOptions:
    """How shapes are described: by how many processes, with how many seconds for each file, and on which device."""

    jobs: int
    timeout: float = 600.0
    device: str = "auto"

    @classmethod
    def checked(cls, jobs: object = None, timeout: object = None, device: object = None) -> "RunOptions":
        """From a user's arguments, of which None stands for the default."""
        return cls(
            cores() if jobs is None else whole_number(jobs, "jobs"),
            min(number(timeout or cls.timeout, "timeout"), 1e9),
            choice(device or cls.device, DEVICES, "device"),
        )


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_rarely() -> None:
    """For processes that are ours alone. Importing torch makes a million objects, and collecting takes a second."""
    gc.set_threshold(200_000, 30, 30)


def memory_mb() -> int:
    """The memory that jobs may share: most of the machine's, or of the container's if that is less."""
    import psutil  # a query does without it

    total = psutil.virtual_memory().total
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.is_file() and (text := limit.read_text().strip()).isdecimal():
        total = min(total, int(text))
    return int(_MEMORY_SHARE * total / 1e6)
