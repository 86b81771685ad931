rule embed:
    input:
        inputs_of(stages.embed),
    output:
        store="results/{dataset}/embeddings/{method}.h5",
    log:
        "logs/{dataset}/embeddings/{method}.log",
    conda:
        CPU_ENV
    threads: share_of_cores(8)
    resources:
        mem_mb=growing(needs.learning_memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.embed),
        state=state_of(stages.embed),
    script:
        "../workflow_scripts/embed.py"


rule refine:
    """Attraction and repulsion."""
    input:
        inputs_of(stages.refine),
    output:
        store="results/{dataset}/labels/{method}.h5",
    log:
        "logs/{dataset}/labels/{method}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(500),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.refine),
        state=state_of(stages.refine),
    script:
        "../workflow_scripts/refine.py"


rule train:
    input:
        inputs_of(stages.train),
    output:
        checkpoint="results/{dataset}/checkpoints/{method}/seed{seed}.safetensors",
    log:
        "logs/{dataset}/checkpoints/{method}/seed{seed}.log",
    conda:
        GPU_ENV
    threads: share_of_cores(8, most=4)
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.training_minutes),
        gpu=int(USES_GPU),
    params:
        call=call_of(stages.train),
        state=state_of(stages.train),
    script:
        "../workflow_scripts/run_stage.py"


rule encode:
    """Codes from a network."""
    input:
        inputs_of(stages.encode),
    output:
        store="results/{dataset}/codes/{method}/seed{seed}.h5",
    log:
        "logs/{dataset}/codes/{method}/seed{seed}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.encode),
        state=state_of(stages.encode),
    script:
        "../workflow_scripts/run_stage.py"


rule project:
    """Codes without a network: the descriptor itself, or an out-of-sample map."""
    input:
        inputs_of(stages.project),
    output:
        store="results/{dataset}/codes/{method}.h5",
    log:
        "logs/{dataset}/codes/{method}.log",
    conda:
        CPU_ENV
    threads: share_of_cores(8)
    resources:
        mem_mb=growing(needs.learning_memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.project),
        state=state_of(stages.project),
    script:
        "../workflow_scripts/run_stage.py"
