"""Run `snakemake --cores 16 results/table4.csv` in a fresh clone, against a generated ModelNet40.zip on loopback.

The archive has the real one's awkward traits: 40 uneven classes, fused headers, huge coordinates, litter from macOS,
and some meshes of a million faces. One file is cut short. Only the address and checksum in config.yaml are changed.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import yaml

from shapeseek.datasets.generation import class_name, generated_shape, off_text
from shapeseek.meshes.shape import Shape

_HUGE = {(3, 0): 708, (7, 0): 1000, (17, 4): 1000}  # (class, index): the fineness that gives a million faces


def write_archive(path: Path, shapes: int) -> None:
    weights = np.random.default_rng(0).permutation(np.geomspace(1, 12, 40))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("__MACOSX/ModelNet40/._airplane.off", "litter")
        for number, weight in enumerate(weights):
            for index in range(max(15, round(shapes * weight / weights.sum()))):
                shape = generated_shape(number, index, _HUGE.get((number, index)))
                text = off_text(Shape(shape.vertices * (1e10 if index == 2 else 1), shape.faces))
                text = text.replace("OFF\n", "OFF") if index % 3 == 0 else text
                name, split = class_name(number), "test" if index % 5 == 4 else "train"
                content = text[: len(text) // 2] if (number, index) == (0, 9) else text
                archive.writestr(f"ModelNet40/{name}/{split}/{name}_{index:04}.off", content)


def run(clone: Path) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of all processes together and of the largest extraction worker."""
    start, total, worker = time.perf_counter(), 0, 0
    command = [str(Path(sys.executable).with_name("snakemake")), "--cores", "16", "results/table4.csv"]
    with (clone / "snakemake.log").open("w") as log:
        process = psutil.Popen(command, cwd=clone, stderr=log, env=os.environ | {"no_proxy": "127.0.0.1"})
        while process.poll() is None:
            with suppress(psutil.Error):
                children = process.children(recursive=True)
                sizes = [(child.memory_info().rss, "--multiprocessing-fork" in child.cmdline()) for child in children]
                total = max(total, sum(size for size, _ in sizes))
                worker = max([worker, *(size for size, is_worker in sizes if is_worker)])
            time.sleep(0.25)
    if process.returncode:
        sys.exit((clone / "snakemake.log").read_text()[-4000:])
    return time.perf_counter() - start, total / 1e6, worker / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", type=int, default=1200, help="about this many; ModelNet40 has 12311")
    shapes = parser.parse_args().shapes
    with tempfile.TemporaryDirectory() as scratch:
        archive, clone = Path(scratch, "ModelNet40.zip"), Path(scratch, "clone")
        write_archive(archive, shapes)
        subprocess.run(["git", "clone", "--quiet", Path(__file__).parents[1], clone], check=True)
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=scratch)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            config = yaml.safe_load((clone / "config.yaml").read_text())
            config["datasets"]["modelnet40"] |= {
                "url": f"http://127.0.0.1:{server.server_port}/{archive.name}",
                "checksum": f"md5:{hashlib.md5(archive.read_bytes()).hexdigest()}",
            }
            (clone / "config.yaml").write_text(yaml.safe_dump(config))
            seconds, total, worker = run(clone)
            server.shutdown()
        table = pd.read_csv(clone / "results/table4.csv")
        print(table[["method", "dims", "NN", "FT", "test_shapes", "left_out", "missing"]].to_string(index=False))
        print(f"{seconds:.0f} s; peak memory {total:.0f} MB in all, {worker:.0f} MB in one worker")
        run(clone)
        if len(table) != 16 or table["FT"].isna().any() or set(table["left_out"]) != {1}:
            sys.exit("expected 16 scored rows, each with the one damaged mesh left out")
        if "Nothing to be done" not in (clone / "snakemake.log").read_text():
            sys.exit("a second run found work to do")


if __name__ == "__main__":
    main()
