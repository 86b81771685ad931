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


# With a GPU, one job at a time has it, and the cores render for it.
use rule extract as extract_views with:
    wildcard_constraints:
        descriptor=plan.extraction_pattern(with_model=True),
    conda:
        GPU_ENV
    threads: share_of_cores(1 if USES_GPU else plan.config.shards)
    resources:
        mem_mb=workers_memory,
        runtime=workers_minutes,
        gpu=int(USES_GPU),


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
