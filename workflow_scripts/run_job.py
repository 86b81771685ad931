"""The script of every rule. The rule's `params.job` names the function in `shapeseek.workflow` that does the work."""

from typing import Any

from shapeseek.workflow.running import run_job

snakemake: Any

if __name__ == "__main__":
    run_job(snakemake)
