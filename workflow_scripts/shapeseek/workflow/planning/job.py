"""A planned job: the function that a rule calls, and everything but its files on which the result depends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import msgspec

from shapeseek.workflow.planning.digest import code_digest


class OutputOf(Protocol):
    """Gives the path of a rule's output, so that each pattern is written only in its rule."""

    def __call__(self, output: str, /, **wildcards: object) -> str:
        """`output` is the rule's name and the output's, as in "merge.store"."""


@dataclass(frozen=True)
class Job:
    """`workflow.running.run_job` calls the function with the settings, and with the rule's files by their names."""

    function: str  # "module:function", within `shapeseek.workflow`
    settings: Mapping[str, object]  # typed objects; each becomes an argument of the function
    also_runs: Sequence[str] = ()  # functions that it finds by name, whose code counts as its own
    watched: Sequence[str] = ()  # digests of files that it reads, but that are too many to be inputs
    files: Sequence[str] = ()  # for a table or a figure: the results that its settings name
    digests: Sequence[str] = ()  # for a table: the digests of its data sets
    writer: str = ""  # for a table or a figure: the function that writes what `function` returns
    reruns_on_edits: bool = True

    def params(self) -> dict[str, object]:
        """The job as plain data. Snakemake runs it again when any of this has changed."""
        function, writer = (name and f"shapeseek.workflow.{name}" for name in (self.function, self.writer))
        code = code_digest(function, writer, *self.also_runs) if self.reruns_on_edits else ""
        settings = msgspec.to_builtins(self.settings, enc_hook=str)
        return {"function": function, "writer": writer, "settings": settings, "code": code, "watched": [*self.watched]}
