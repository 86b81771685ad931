use rule python_job as describe_for_index with:
    input:
        data=dataset_markers,
        models=pretrained_models,
    output:
        descriptions="results/{dataset}/shards/index-{method}/{shard}of{shards}.sqlite",
    log:
        "logs/{dataset}/shards/index-{method}/{shard}of{shards}.log",
    conda:
        environment(index_describes_on_gpu)
    threads: describing_threads(index_describes_on_gpu)
    resources:
        mem_mb=memory_with_model,
        runtime=workers_minutes,
        gpu=index_describes_on_gpu,
    params:
        job=job(plan.indexes.describe_for_index),


# An index for `shapeseek query`, `duplicates` and `serve`.
use rule python_job as index with:
    input:
        shards=index_shards,
    output:
        place=directory("results/{dataset}/indexes/{method}"),
    log:
        "logs/{dataset}/indexes/{method}.log",
    conda:
        environment(index_trains_on_gpu)
    threads: share_of_cores(1)
    resources:
        mem_mb=growing(needs.index_memory),
        runtime=growing(needs.training_minutes),
        gpu=index_trains_on_gpu,
    params:
        job=job(plan.indexes.index),
