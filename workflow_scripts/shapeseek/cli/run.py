"""Run the workflow in the current folder, with Snakemake's targets and options. The default is the demo."""

import argparse
import os
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.usage = "shapeseek run [TARGET ...] [Snakemake's options]"
    parser.epilog = (
        "It uses all cores unless told otherwise, and reads config.yaml here if there is one. --profile also takes "
        "local, slurm or cluster. `snakemake --help` lists the other options."
    )


def run(options: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    from snakemake.cli import main, parse_args

    from shapeseek.workflow.locations import WORKFLOW

    split = (word.split("=", 1) if word.startswith("--profile=") else [word] for word in options.passed_on)
    words = [word for pieces in split for word in pieces]
    for at, word in enumerate(words[1:], 1):
        shipped = WORKFLOW / "profiles" / word.removeprefix("profiles/")
        if words[at - 1] == "--profile" and not Path(word).exists() and shipped.is_dir():
            words[at] = str(shipped)
    words += ["--snakefile", str(WORKFLOW / "Snakefile")]
    given = parse_args(words)[1]
    if given.cores is None and given.jobs is None:
        words += ["--cores", "all"]
    if not given.configfile and Path("config.yaml").is_file() and Path.cwd() != WORKFLOW:
        words += ["--configfile", "config.yaml"]
    # Jobs run `python`, which must be this one even where its environment is not active.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    sys.argv[1:] = words  # the workflow reads the executor from there
    return int(main(words) or 0)
