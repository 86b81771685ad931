localrules:
    publish_table,
    publish_figure,
    page,


rule table:
    input:
        inputs_of(plan.tables.table),
    output:
        table="results/{dataset}/tables/{name}.csv",
        provenance="results/{dataset}/tables/{name}.provenance.json",
    log:
        "logs/{dataset}/tables/{name}.log",
    wildcard_constraints:
        name=any_of(sorted(TABLES.keys() - TIMED_TABLES)),
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(plan.tables.table),
        state=state_of(plan.tables.table),
    script:
        "../workflow_scripts/table.py"


# A timing takes every core, so that nothing runs beside it.
use rule table as timing with:
    wildcard_constraints:
        name=any_of(TIMED_TABLES),
    threads: ALL_CORES if ON_ONE_MACHINE else share_of_cores(1)
    resources:
        mem_mb=growing(needs.pairs_memory),
        runtime=growing(needs.minutes),


rule scores:
    """Any one method on any data set."""
    input:
        inputs_of(plan.tables.scores),
    output:
        table="results/{dataset}/scores/{method}.csv",
        provenance="results/{dataset}/scores/{method}.provenance.json",
    log:
        "logs/{dataset}/scores/{method}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(plan.tables.scores),
        state=state_of(plan.tables.scores),
    script:
        "../workflow_scripts/table.py"


rule figure:
    input:
        inputs_of(plan.figures.figure),
    output:
        multiext("results/{dataset}/figures/{name}", ".png", ".pdf"),
    log:
        "logs/{dataset}/figures/{name}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(plan.figures.figure),
        state=state_of(plan.figures.figure),
    script:
        "../workflow_scripts/figure.py"


rule publish_table:
    """Each data set keeps its own tables; results/ shows those of the configured one."""
    input:
        inputs_of(plan.publish_table),
    output:
        report(
            "results/{name}.csv",
            caption="captions/result.rst",
            category="Tables",
            labels=lambda wildcards: {"result": TABLES[wildcards.name].title},
        ),
        "results/{name}.provenance.json",
    log:
        "logs/tables/{name}.log",
    wildcard_constraints:
        name=any_of(TABLES),
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(200),
    params:
        call=call_of(plan.publish_table),
        state=state_of(plan.publish_table),
    script:
        "../workflow_scripts/publish.py"


rule publish_figure:
    input:
        inputs_of(plan.publish_figure),
    output:
        report(
            "results/{name}.png",
            caption="captions/result.rst",
            category="Figures",
            labels=lambda wildcards: {"result": FIGURES[wildcards.name].title},
        ),
        "results/{name}.pdf",
    log:
        "logs/figures/{name}.log",
    wildcard_constraints:
        name=any_of(FIGURES),
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(200),
    params:
        call=call_of(plan.publish_figure),
        state=state_of(plan.publish_figure),
    script:
        "../workflow_scripts/publish.py"


rule page:
    input:
        inputs_of(plan.page),
    output:
        page=report("results/paper.html", caption="captions/page.rst", category="All results"),
    log:
        "logs/paper.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(500),
    params:
        call=call_of(plan.page),
        state=state_of(plan.page),
    script:
        "../workflow_scripts/page.py"


rule export_classes:
    input:
        inputs_of(stages.export_classes),
    output:
        classes="results/{dataset}/test.cla",
    log:
        "logs/{dataset}/test_classes.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(1000),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.export_classes),
        state=state_of(stages.export_classes),
    script:
        "../workflow_scripts/export_classes.py"


rule export_matrix:
    input:
        inputs_of(stages.export_matrix),
    output:
        matrix="results/{dataset}/matrices/{method}.matrix",
    log:
        "logs/{dataset}/matrices/{method}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=growing(needs.memory),
        runtime=growing(needs.minutes),
    params:
        call=call_of(stages.export_matrix),
        state=state_of(stages.export_matrix),
    script:
        "../workflow_scripts/export_matrix.py"
