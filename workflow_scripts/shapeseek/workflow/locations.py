"""Where the library and the Snakefile are, in a checkout and in an installed wheel."""

import os
import sys
from contextlib import suppress
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package. In a checkout, the package is inside the workflow.
IS_INSTALLED = (PACKAGE / "workflow/bundled").is_dir()
WORKFLOW = PACKAGE / "workflow/bundled" if IS_INSTALLED else PACKAGE.parents[1]
SCRIPTS = WORKFLOW / "workflow_scripts"
_LINK = Path(".snakemake/library/shapeseek")


def own_modules() -> Path:
    """The folder of a user's descriptors and reducers."""
    return Path("workflow_scripts").resolve() if IS_INSTALLED else SCRIPTS


def share_with_jobs() -> None:
    """Let jobs in any environment import this very library, but none of the packages that are installed beside it."""
    sys.path.insert(0, str(own_modules()))
    folders = [own_modules(), *[_LINK.absolute().parent] * IS_INSTALLED]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*map(str, folders), os.environ.get("PYTHONPATH")]))


def link_library() -> None:
    """Make the link through which jobs find an installed library. It is called only when a real run starts."""
    if IS_INSTALLED and _LINK.resolve() != PACKAGE:
        with suppress(OSError):  # another run was quicker, or there are no links here; only conda needs one
            _LINK.parent.mkdir(parents=True, exist_ok=True)
            _LINK.unlink(missing_ok=True)
            _LINK.symlink_to(PACKAGE)
