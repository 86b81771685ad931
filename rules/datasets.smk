localrules:
    download,
    download_model,
    fetch,


rule fetch:
    """All that needs a network, so that compute nodes need none."""
    input:
        lambda wildcards: asked(plan.downloads),


rule download_model:
    """Into Hugging Face's cache. The marker identifies the weights."""
    output:
        marker="results/models/{name}.json",
    log:
        "logs/models/{name}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(300),
    params:
        call=call_of(stages.download_model),
        state=state_of(stages.download_model),
    script:
        "../workflow_scripts/download_model.py"


rule download:
    """Snakemake deletes a rule's outputs, so the output is a marker and never the data."""
    output:
        marker="results/{dataset}/fetched-{place}.json",
    log:
        "logs/{dataset}/fetched-{place}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(300),
    params:
        call=lambda wildcards: asked(plan.datasets.fetching, wildcards.dataset),
    script:
        "../workflow_scripts/download.py"


rule generate:
    output:
        folder=directory("results/{dataset}/meshes"),
        marker="results/{dataset}/generated.json",
    log:
        "logs/{dataset}/generated.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(300),
        runtime=growing(needs.minutes),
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
        mem_mb=growing(1000),
        runtime=growing(needs.minutes),
    params:
        call=call_of(plan.tables.shapes),
        state=state_of(plan.tables.shapes),
    script:
        "../workflow_scripts/table.py"
