import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from shapeseek import Index


@pytest.fixture(scope="package")
def site(parts, parts_index, tmp_path_factory):
    """`shapeseek serve` on a copy of the collection, in which one file has a hostile name."""
    folder = shutil.copytree(parts.parent, tmp_path_factory.mktemp("site") / "copy")
    (folder / "parts/washer/pièce 0.off").rename(folder / "parts/washer/<img src=x onerror=alert(1)>.off")
    index = Index.build(folder / "parts", folder / "parts.index")
    command = [sys.executable, "-m", "shapeseek", "serve", index.path, "--port", "0", "--max-upload", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stderr.readline())
            yield SimpleNamespace(url=address[0], port=int(address[1]), index=index)
        finally:
            process.terminate()
