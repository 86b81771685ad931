"""Maps the workflow into the wheel, where `shapeseek run` finds it. An editable install uses the checkout's own."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_INSIDE = "shapeseek/workflow/bundled"
_WORKFLOW = ("Snakefile", "config.yaml", "rules", "envs", "profiles", "workflow_scripts/*.py")


class WorkflowHook(BuildHookInterface):
    """Hatchling finds this class by itself."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add the workflow's files to a wheel that is about to be built."""
        if version == "standard":
            for path in (path for pattern in _WORKFLOW for path in Path(self.root).glob(pattern)):
                build_data["force_include"][str(path)] = f"{_INSIDE}/{path.relative_to(self.root).as_posix()}"
