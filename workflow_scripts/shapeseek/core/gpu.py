"""Which of the machine's GPUs PyTorch can really use, and sharing them among jobs."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path

_VISIBLE = "CUDA_VISIBLE_DEVICES"


def gpu_problem(number: int = 0) -> str:
    """Why this process cannot compute on a GPU, or nothing if it can. This loads PyTorch.

    Only running a kernel tells: PyTorch reports a GPU as available even if its build has no code for that model.
    """
    import torch

    if not torch.cuda.is_available():
        return "this PyTorch sees no GPU"
    try:
        ones = torch.ones(1, 1, 2, 2, device=f"cuda:{number}")
        torch.nn.functional.conv2d(ones, ones).item()
    except RuntimeError as error:
        return f"this PyTorch cannot use the GPU ({str(error).strip().splitlines()[0]})"
    return ""


def visible_gpus() -> list[str]:
    """The GPUs that this process may see, as `CUDA_VISIBLE_DEVICES` names them. This does not load PyTorch."""
    if _VISIBLE in os.environ:
        return [name.strip() for name in os.environ[_VISIBLE].split(",") if name.strip() not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    lines = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False).stdout.splitlines()
    return [str(number) for number in range(sum(line.startswith("GPU") for line in lines))]


def may_have_gpu() -> bool:
    """A quick test: there is a GPU, and PyTorch is not a build for the processor alone."""
    if not visible_gpus():
        return False
    from importlib.metadata import distributions  # slow to import

    return not any(build.version.endswith("+cpu") for build in distributions(name="torch"))


@cache
def usable_gpus() -> list[str]:
    """Those of `visible_gpus` on which PyTorch can compute. Another process tries them, which takes some seconds."""
    names = visible_gpus() if may_have_gpu() else []
    if not names:
        return []
    # The script's own folder must stay off the path, where its neighbours would hide modules of the same name.
    command = [sys.executable, "-P", __file__, str(len(names))]
    working = subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()
    return [name for number, name in enumerate(names) if f"usable:{number}" in working]


@contextmanager
def claimed_gpu(locks: Path) -> Iterator[None]:
    """Show this process just one GPU: one that no other job holds, or else one that the fewest do.

    Enter it before PyTorch first uses CUDA. The system frees a lock when its process ends, even by a kill.
    """
    from filelock import FileLock, Timeout

    names = usable_gpus() if len(visible_gpus()) > 1 else []
    if not names:  # there is no choice to make, as on a cluster that gives each job its own
        yield
        return
    locks.mkdir(parents=True, exist_ok=True)
    for slot in count():
        turn, name = slot // len(names), names[slot % len(names)]
        try:
            lock = FileLock(locks / f"{socket.gethostname()}-{name.replace('/', '-')}-{turn}.lock").acquire(timeout=0)
        except Timeout:
            continue
        with lock:
            os.environ[_VISIBLE] = name
            yield
        return


if __name__ == "__main__":
    for place in range(int(sys.argv[1])):
        if not gpu_problem(place):
            print(f"usable:{place}", flush=True)
