"""Where the library and the rules' adapters are, in a checkout and in an installed wheel."""

import os
import sys
from contextlib import suppress
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package. In a checkout, the package is inside the workflow.
IS_INSTALLED = (PACKAGE / "workflow").is_dir()
WORKFLOW = PACKAGE / "workflow" if IS_INSTALLED else PACKAGE.parents[1]
SCRIPTS = WORKFLOW / "workflow_scripts"


def own_modules() -> Path:
    """The folder of a user's descriptors and reducers."""
    return Path("workflow_scripts").resolve() if IS_INSTALLED else SCRIPTS


def share_with_jobs() -> None:
    """Let jobs import this very library in any environment, but none of the packages that are installed beside it."""
    folders = [own_modules()]
    if IS_INSTALLED:
        link = Path(".snakemake/library/shapeseek").absolute()
        link.parent.mkdir(parents=True, exist_ok=True)
        if link.resolve() != PACKAGE:
            with suppress(OSError):  # another job was quicker, or there are no links here; only conda needs one
                link.unlink(missing_ok=True)
                link.symlink_to(PACKAGE)
        folders.append(link.parent)
        sys.path.insert(0, str(folders[0]))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*map(str, folders), os.environ.get("PYTHONPATH")]))
