use rule python_job as extract with:
    input:
        data=dataset_markers,
        models=pretrained_models,
    output:
        store="results/{dataset}/shards/{descriptor}/{shard}of{shards}.h5",
    log:
        "logs/{dataset}/shards/{descriptor}/{shard}of{shards}.log",
    wildcard_constraints:
        descriptor=plan.extraction_pattern(with_model=False),
    threads: share_of_cores(plan.config.shards)
    resources:
        mem_mb=workers_memory,
        runtime=workers_minutes,
    params:
        job=job(stages.extract),


use rule extract as extract_views with:
    wildcard_constraints:
        descriptor=plan.extraction_pattern(with_model=True),
    conda:
        environment(uses_gpu)
    threads: describing_threads(uses_gpu)
    resources:
        mem_mb=memory_with_model,
        runtime=workers_minutes,
        gpu=uses_gpu,


use rule python_job as merge with:
    input:
        shards=descriptor_shards,
    output:
        store="results/{dataset}/descriptors/{descriptor}.h5",
    log:
        "logs/{dataset}/descriptors/{descriptor}.log",
    wildcard_constraints:
        descriptor=plan.descriptor_pattern(imported=False),
    params:
        job=job(stages.merge),


use rule merge as import_descriptors with:
    input:
        data=dataset_markers,
    wildcard_constraints:
        descriptor=plan.descriptor_pattern(imported=True),
    params:
        job=job(stages.import_descriptors),
