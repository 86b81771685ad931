rule extract:
    input:
        inputs_of(stages.extract),
    output:
        store="results/{dataset}/shards/{descriptor}/{shard}of{shards}.h5",
    log:
        "logs/{dataset}/shards/{descriptor}/{shard}of{shards}.log",
    wildcard_constraints:
        descriptor=plan.extraction_pattern(with_model=False),
    conda:
        CPU_ENV
    threads: share_of_cores(plan.config.shards)
    resources:
        mem_mb=workers_memory,
        runtime=workers_minutes,
    params:
        call=call_of(stages.extract),
        state=state_of(stages.extract),
    script:
        "../workflow_scripts/extract.py"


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


rule merge:
    input:
        inputs_of(stages.merge),
    output:
        store="results/{dataset}/descriptors/{descriptor}.h5",
    log:
        "logs/{dataset}/descriptors/{descriptor}.log",
    wildcard_constraints:
        descriptor=plan.descriptor_pattern(from_file=False),
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.merge),
        state=state_of(stages.merge),
    script:
        "../workflow_scripts/merge.py"


rule import_descriptors:
    input:
        inputs_of(stages.import_descriptors),
    output:
        store="results/{dataset}/descriptors/{descriptor}.h5",
    log:
        "logs/{dataset}/descriptors/{descriptor}.log",
    wildcard_constraints:
        descriptor=plan.descriptor_pattern(from_file=True),
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.import_descriptors),
        state=state_of(stages.import_descriptors),
    script:
        "../workflow_scripts/import_descriptors.py"
