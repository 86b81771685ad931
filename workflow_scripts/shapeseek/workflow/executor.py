"""Whether Snakemake will run the jobs on this machine, which it does not tell a Snakefile."""

import io
import sys
from contextlib import redirect_stderr


def runs_locally(most_jobs: int | None) -> bool:
    """`most_jobs` is Snakemake's limit on jobs at once. A cluster needs one, but `--cores 4 --jobs 2` sets one too.

    The executor is chosen only after the rules are read, so we ask Snakemake's parser about its options.
    """
    if most_jobs is None or "snakemake.cli" not in sys.modules:
        return most_jobs is None
    from snakemake.cli import parse_args

    with redirect_stderr(io.StringIO()):  # it would name the profiles a second time
        return parse_args(sys.argv[1:])[1].executor in (None, "local")
