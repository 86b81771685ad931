rule describe_for_index:
    input:
        inputs_of(plan.indexes.describe_for_index),
    output:
        shard="results/{dataset}/shards/index-{method}/{shard}of{shards}.sqlite",
    log:
        "logs/{dataset}/shards/index-{method}/{shard}of{shards}.log",
    conda:
        lambda wildcards: GPU_ENV if asked(plan.indexes.has_model, **wildcards) else CPU_ENV
    threads: share_of_cores(1 if USES_GPU else plan.config.shards)
    resources:
        mem_mb=workers_memory,
        runtime=workers_minutes,
        gpu=lambda wildcards: int(USES_GPU and asked(plan.indexes.has_model, **wildcards)),
    params:
        call=call_of(plan.indexes.describe_for_index),
        state=state_of(plan.indexes.describe_for_index),
    script:
        "../workflow_scripts/describe_for_index.py"


rule index:
    """For `shapeseek query`, `duplicates` and `serve`."""
    input:
        inputs_of(plan.indexes.index),
    output:
        folder=directory("results/{dataset}/indexes/{method}"),
    log:
        "logs/{dataset}/indexes/{method}.log",
    conda:
        lambda wildcards: GPU_ENV if asked(stages.is_trained, wildcards.method) else CPU_ENV
    threads: share_of_cores(1)
    resources:
        mem_mb=growing(needs.index_memory),
        runtime=growing(needs.training_minutes),
        gpu=lambda wildcards: int(USES_GPU and asked(stages.is_trained, wildcards.method)),
    params:
        call=call_of(plan.indexes.index),
        state=state_of(plan.indexes.index),
    script:
        "../workflow_scripts/index.py"
