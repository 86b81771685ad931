localrules:
    download,
    download_model,
    fetch,


# Fetch a pretrained model into Hugging Face's cache. The marker identifies the weights.
use rule python_job as download_model with:
    output:
        marker="results/models/{name}.json",
    log:
        "logs/models/{name}.log",
    resources:
        mem_mb=growing(300),
    params:
        job=job(stages.download_model),


# Snakemake deletes a rule's outputs before it reruns, so the output is a marker and never the data.
use rule python_job as download with:
    output:
        marker="results/{dataset}/fetched-{place}.json",
    log:
        "logs/{dataset}/fetched-{place}.log",
    resources:
        mem_mb=growing(300),
    params:
        job=job(stages.download),


use rule python_job as generate with:
    output:
        folder=directory("results/{dataset}/meshes"),
        marker="results/{dataset}/generated.json",
    log:
        "logs/{dataset}/generated.log",
    resources:
        mem_mb=growing(300),
        runtime=growing(needs.minutes),
    params:
        job=job(stages.generate),


rule fetch:
    """Everything that needs a network, so that compute nodes need none."""
    input:
        datasets=lambda wildcards: plan.download_markers(),
        models=expand(rules.download_model.output.marker, name=models(stages.catalogue.descriptors.values())),


use rule python_job as list_shapes with:
    input:
        data=dataset_markers,
    output:
        table="results/{dataset}/shapes.csv",
        provenance="results/{dataset}/shapes.provenance.json",
    log:
        "logs/{dataset}/shapes.log",
    resources:
        mem_mb=growing(1000),
        runtime=growing(needs.minutes),
    params:
        job=job(plan.tables.shapes),


use rule python_job as digest_data with:
    input:
        data=dataset_markers,
    output:
        digest="results/{dataset}/digest.json",
    log:
        "logs/{dataset}/digest.log",
    threads: share_of_cores(8)
    resources:
        mem_mb=growing(500),
        runtime=growing(needs.minutes),
    params:
        job=job(stages.digest_data),


# List the shapes of `source` that are test shapes of `dataset`, which no corpus may hold.
use rule python_job as find_overlap with:
    input:
        data=dataset_markers,
    output:
        overlap="results/{dataset}/overlaps/{source}.json",
    log:
        "logs/{dataset}/overlaps/{source}.log",
    threads: share_of_cores(2)
    resources:
        mem_mb=workers_memory,
        runtime=growing(needs.overlap_minutes),
    params:
        job=job(stages.find_overlap),
