import os
import sys

# This checkout's library must win over any installed copy, in planning and in jobs: the digests describe this one.
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts").resolve()))

from shapeseek.errors import UserError
from shapeseek.planning import library, locks, machine
from shapeseek.planning.config import NAME_PATTERN
from shapeseek.planning.plan import Plan, any_of
from shapeseek.planning.targets import FIGURES, TABLES, TIMED_TABLES


def asked(function, *arguments, **keywords):
    """End with a user's mistake as its message alone. Snakemake would bury any exception in a traceback."""
    try:
        return function(*arguments, **keywords)
    except UserError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(1)  # planning holds no lock and has started no job


def inputs_of(job):
    return unpack(lambda wildcards: asked(job, **wildcards).inputs)


def call_of(job):
    return lambda wildcards: asked(job, **wildcards).call


def state_of(job):
    """Digests of the job's code and of the files that it reads without naming them as inputs."""

    def state(wildcards):
        planned = asked(job, **wildcards)
        return [planned.code, *planned.watched]

    return state


def growing(amount):
    """A resource, as a number or a function of the wildcards. Each further try asks for as much again."""
    return lambda wildcards, attempt: attempt * (asked(amount, **wildcards) if callable(amount) else amount)


def workers_memory(wildcards, threads, attempt):
    return attempt * (300 + 1000 * threads + 2000 * USES_GPU)


def workers_minutes(wildcards, threads, attempt):
    return attempt * asked(needs.extraction_minutes, **wildcards, threads=threads)


def share_of_cores(jobs, most=1024):
    """Threads for a rule of which about this many jobs are ready at once."""
    if plan.config.threads or not ON_ONE_MACHINE:
        return plan.config.threads or 4
    # More threads than real cores would spin, waiting for each other.
    return max(1, min(most, min(ALL_CORES, machine.cores()) // jobs))


library.share_with_jobs()
if workflow.is_main_process:
    locks.take_over_from_dead_runs()

plan = asked(Plan, config)
stages, needs = plan.stages, plan.resources

# A cluster needs --jobs; the executor is not known yet.
ON_ONE_MACHINE = workflow.resource_settings.nodes is None and not workflow.remote_exec
ALL_CORES = workflow.resource_settings.cores or 1
USES_GPU = plan.config.device == "cuda" or (plan.config.device == "auto" and ON_ONE_MACHINE and machine.has_gpu())
CPU_ENV = str(library.WORKFLOW / "envs/cpu.yaml")
GPU_ENV = str(library.WORKFLOW / "envs/cuda.yaml") if USES_GPU else CPU_ENV

# On one machine a resource limits nothing until it is capped. --resources overrides these caps.
if ON_ONE_MACHINE:
    for resource, cap in {"mem_mb": machine.memory_mb(), "gpu": 1}.items():
        workflow.global_resources.setdefault(resource, cap)


wildcard_constraints:
    dataset=NAME_PATTERN,
    method=NAME_PATTERN,
    name=NAME_PATTERN,
    seed=r"\d+",
