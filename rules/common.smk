import os
import sys

# This checkout's library must win over any installed copy, in planning and in jobs: the digests describe this one.
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts").resolve()))

from shapeseek.core import gpu, machine
from shapeseek.core.errors import UserError
from shapeseek.workflow import executor, last_words, locations, locks
from shapeseek.workflow.planning.config import NAME_PATTERN
from shapeseek.workflow.planning.plan import Plan, any_of
from shapeseek.workflow.planning.stages import models
from shapeseek.workflow.planning.targets import FIGURES, PAPER_FIGURES, PAPER_TABLES, TABLES, TIMED_TABLES


def exits_on_mistakes(function):
    """Make a function show a user's mistake as its message alone. Snakemake would bury it in a traceback."""

    def wrapped(wildcards):
        try:
            return function(wildcards)
        except UserError as error:
            print(f"error: {error}", file=sys.stderr, flush=True)
            os._exit(1)  # planning holds no lock and has started no job

    return wrapped


def output_of(output, /, **wildcards):
    """The path of one output of a rule, such as "merge.store". Planning finds every path of a result this way."""
    producer, name = output.split(".")
    return getattr(rules, producer).output[name].format(**wildcards)


def job(planner):
    """A rule's `params.job`: its function in shapeseek.workflow, its settings, and digests of its code and data."""
    return exits_on_mistakes(lambda wildcards: planner(**wildcards).params())


def growing(amount):
    """A resource, as a number or a function of the wildcards. Each further try requests as much again."""
    first = exits_on_mistakes(lambda wildcards: amount(**wildcards) if callable(amount) else amount)
    return lambda wildcards, attempt: attempt * first(wildcards)


def workers_memory(wildcards, threads, attempt):
    return attempt * (300 + 1000 * threads)


def memory_with_model(wildcards, threads, attempt):
    return workers_memory(wildcards, threads, attempt) + attempt * 2000 * uses_gpu()


def workers_minutes(wildcards, threads, attempt):
    return growing(lambda **names: needs.extraction_minutes(**names, threads=threads))(wildcards, attempt)


def comparison_memory(name):
    return needs.memory(*plan.comparisons.datasets(name))


def comparison_minutes(name):
    return sum(map(needs.minutes, plan.comparisons.datasets(name)))


def share_of_cores(jobs, most=1024):
    """Threads for a rule of which about this many jobs are ready at once."""
    if plan.config.threads or not ON_ONE_MACHINE:
        return plan.config.threads or 4
    # More threads than real cores would spin, waiting for each other.
    return max(1, min(most, min(ALL_CORES, machine.cores()) // jobs))


def uses_gpu(wildcards=None):
    """1 or 0. Trying a GPU takes some seconds, so it happens only when a job that could use one is planned."""
    device = plan.config.device
    return int(device == "cuda" or (device == "auto" and ON_ONE_MACHINE and bool(gpu.usable_gpus())))


def environment(has_gpu):
    """A rule's conda environment, from the function that gives its `gpu` resource."""
    return lambda wildcards: str(locations.WORKFLOW / f"envs/{'cuda' if has_gpu(wildcards) else 'cpu'}.yaml")


def describing_threads(has_gpu):
    """With a GPU, one job at a time has it, and all cores render for that job."""
    return lambda wildcards: share_of_cores(1 if has_gpu(wildcards) else plan.config.shards)


@exits_on_mistakes
def index_describes_on_gpu(wildcards):
    return int(any(item.finish for item in plan.indexes.descriptors(**wildcards)) and uses_gpu())


@exits_on_mistakes
def index_trains_on_gpu(wildcards):
    return int(plan.indexes.trains_network(**wildcards) and uses_gpu())


locations.share_with_jobs()
if workflow.is_main_process:
    locks.take_over_when_locking()

plan = exits_on_mistakes(lambda values: Plan(values, output_of))(config)
stages, needs = plan.stages, plan.resources

ON_ONE_MACHINE = not workflow.remote_exec and executor.runs_locally(workflow.resource_settings.nodes)
ALL_CORES = workflow.resource_settings.cores or 1
CPU_ENV = str(locations.WORKFLOW / "envs/cpu.yaml")

# On one machine a resource limits nothing until it is capped. --resources overrides these caps.
if ON_ONE_MACHINE:
    for resource, cap in {"mem_mb": machine.memory_mb(), "gpu": 1}.items():
        workflow.global_resources.setdefault(resource, cap)


onstart:
    locations.link_library()
    last_words.forget()


onerror:
    last_words.show_at_exit()


wildcard_constraints:
    dataset=f"(?!comparisons/){NAME_PATTERN}",
    source=NAME_PATTERN,
    method=NAME_PATTERN,
    name=NAME_PATTERN,
    seed=r"\d+",
