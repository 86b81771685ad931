# The steps of fitting a retriever. `shapeseek index` takes the same steps in one call.


use rule python_job as embed with:
    input:
        corpus=corpus_descriptors,
        overlaps=corpus_overlaps,
    output:
        embedding="results/{dataset}/embeddings/{method}.h5",
    log:
        "logs/{dataset}/embeddings/{method}.log",
    threads: share_of_cores(8)
    resources:
        mem_mb=growing(needs.learning_memory),
        runtime=growing(needs.minutes),
    params:
        job=job(stages.embed),


# Attraction and repulsion.
use rule python_job as refine with:
    input:
        embedding=shared_embedding,
    output:
        targets="results/{dataset}/labels/{method}.h5",
    log:
        "logs/{dataset}/labels/{method}.log",
    resources:
        mem_mb=growing(500),
        runtime=growing(needs.minutes),
    params:
        job=job(stages.refine),


use rule python_job as train with:
    input:
        descriptors=method_descriptors,
        targets=refined_targets,
    output:
        checkpoint="results/{dataset}/checkpoints/{method}/seed{seed}.safetensors",
    log:
        "logs/{dataset}/checkpoints/{method}/seed{seed}.log",
    conda:
        environment(uses_gpu)
    threads: share_of_cores(8, most=4)
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.training_minutes),
        gpu=uses_gpu,
    params:
        job=job(stages.train),


# Codes from Wang et al.'s networks.
use rule python_job as encode with:
    input:
        descriptors=method_descriptors,
        checkpoint=rules.train.output.checkpoint,
        embedding=shared_embedding,
    output:
        codes="results/{dataset}/codes/{method}/seed{seed}.h5",
    log:
        "logs/{dataset}/codes/{method}/seed{seed}.log",
    wildcard_constraints:
        method=plan.method_pattern(labelled=False),
    params:
        job=job(stages.encode),


# A classifier predicts once, and each of the `labelled` methods takes its own code from that.
use rule encode as predict with:
    output:
        codes="results/{dataset}/predictions/{method}/seed{seed}.h5",
    log:
        "logs/{dataset}/predictions/{method}/seed{seed}.log",
    wildcard_constraints:
        method=plan.method_pattern(labelled=True),


use rule encode as select_code with:
    input:
        predictions=shared_predictions,
    wildcard_constraints:
        method=plan.method_pattern(labelled=True),
    params:
        job=job(stages.select_code),


# Codes without a network: the descriptor itself, a map into an embedding, or an `unlabelled` method.
use rule python_job as project with:
    input:
        descriptors=method_descriptors,
        embedding=shared_embedding,
        corpus=corpus_descriptors,
        overlaps=corpus_overlaps,
    output:
        codes="results/{dataset}/codes/{method}.h5",
    log:
        "logs/{dataset}/codes/{method}.log",
    threads: share_of_cores(8)
    resources:
        mem_mb=growing(needs.learning_memory),
        runtime=growing(needs.minutes),
    params:
        job=job(stages.project),
