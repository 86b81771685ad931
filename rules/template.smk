# The template of all other rules. Each gives its files, and names in `params.job` the function that does its work.
rule python_job:
    log:
        "logs/python_job.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    script:
        "../workflow_scripts/run_job.py"
