rule extract:
    input:
        inputs_of(stages.extract),
    output:
        store="results/{dataset}/shards/{descriptor}/{shard}of{shards}.h5",
    log:
        "logs/{dataset}/shards/{descriptor}/{shard}of{shards}.log",
    conda:
        CPU_ENV
    threads: share_of_cores(plan.config.shards)
    resources:
        mem_mb=lambda wildcards, threads: 300 + 1000 * threads,
    params:
        call=call_of(stages.extract),
        state=state_of(stages.extract),
    script:
        "../workflow_scripts/extract.py"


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
        mem_mb=lambda wildcards: asked(plan.memory_mb, wildcards.dataset),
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
        mem_mb=lambda wildcards: asked(plan.memory_mb, wildcards.dataset),
    params:
        call=call_of(stages.import_descriptors),
        state=state_of(stages.import_descriptors),
    script:
        "../workflow_scripts/import_descriptors.py"
