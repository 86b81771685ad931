import os
import sys

# This checkout's library must win over any installed copy, in planning and in jobs: the digests describe this one.
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts").resolve()))
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")])))

from shapeseek.errors import UserError
from shapeseek.planning import machine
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


def by_wildcards(function):
    return lambda wildcards: asked(function, **wildcards)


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


def share_of_cores(jobs):
    """Threads for a rule of which about this many jobs are ready at once."""
    # More threads than real cores would spin, waiting for each other.
    return max(1, (min(ALL_CORES, machine.cores()) if ON_ONE_MACHINE else ALL_CORES) // jobs)


plan = asked(Plan, config)
stages = plan.stages

ON_ONE_MACHINE = workflow.resource_settings.nodes is None  # a cluster needs --jobs; the executor is not known yet
ALL_CORES = workflow.resource_settings.cores or 1
USES_GPU = plan.config.device == "cuda" or (plan.config.device == "auto" and machine.has_gpu())
CPU_ENV = "../envs/cpu.yaml"
TRAINING_ENV = "../envs/cuda.yaml" if USES_GPU else CPU_ENV

# On one machine a resource limits nothing until it is capped. --resources overrides these caps.
if ON_ONE_MACHINE:
    for resource, cap in {"mem_mb": machine.memory_mb(), "gpu": 1}.items():
        workflow.global_resources.setdefault(resource, cap)


wildcard_constraints:
    dataset=NAME_PATTERN,
    method=NAME_PATTERN,
    name=NAME_PATTERN,
    seed=r"\d+",
