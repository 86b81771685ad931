localrules:
    fetch,


rule fetch:
    """Snakemake deletes a rule's outputs, so the output is a marker and never the data."""
    output:
        marker="results/{dataset}/fetched-{place}.json",
    log:
        "logs/{dataset}/fetched-{place}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=300,
    params:
        call=lambda wildcards: asked(plan.datasets.fetching, wildcards.dataset),
    script:
        "../workflow_scripts/fetch.py"


rule generate:
    output:
        folder=directory("results/{dataset}/meshes"),
        marker="results/{dataset}/generated.json",
    log:
        "logs/{dataset}/generated.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=300,
    params:
        call=call_of(stages.generate),
        state=state_of(stages.generate),
    script:
        "../workflow_scripts/generate.py"


rule list_shapes:
    input:
        inputs_of(plan.tables.shapes),
    output:
        table="results/{dataset}/shapes.csv",
        provenance="results/{dataset}/shapes.provenance.json",
    log:
        "logs/{dataset}/shapes.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=1000,
    params:
        call=call_of(plan.tables.shapes),
        state=state_of(plan.tables.shapes),
    script:
        "../workflow_scripts/table.py"
