"""What the local machine can give, found without loading torch."""

import os
import shutil
import subprocess
from importlib.metadata import distributions
from pathlib import Path

import psutil

_MEMORY_SHARE = 0.85


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory_mb() -> int:
    """The memory that jobs may share: most of the machine's, or of the container's if that is less."""
    total = psutil.virtual_memory().total
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.is_file() and (text := limit.read_text().strip()).isdecimal():
        total = min(total, int(text))
    return int(_MEMORY_SHARE * total / 1e6)


def has_gpu() -> bool:
    """Whether there is one, and PyTorch is not a build for the processor alone."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return False
    if any(build.version.endswith("+cpu") for build in distributions(name="torch")):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout.startswith(b"GPU")
