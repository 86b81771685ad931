localrules:
    publish_table,
    publish_figure,
    page,


use rule python_job as table with:
    input:
        results=tabulated_results,
        digests=data_digests(plan.tables.table),
    output:
        table="results/{dataset}/tables/{name}.csv",
        provenance="results/{dataset}/tables/{name}.provenance.json",
    log:
        "logs/{dataset}/tables/{name}.log",
    wildcard_constraints:
        name=any_of(sorted(TABLES.keys() - TIMED_TABLES)),
    params:
        job=job(plan.tables.table),


# A timing takes every core, so that nothing runs beside it.
use rule table as timing with:
    wildcard_constraints:
        name=any_of(TIMED_TABLES),
    threads: ALL_CORES if ON_ONE_MACHINE else share_of_cores(1)
    resources:
        mem_mb=growing(needs.pairs_memory),
        runtime=growing(needs.minutes),


# Any one method on any data set.
use rule python_job as scores with:
    input:
        codes=method_codes,
        digests=data_digests(plan.tables.scores),
    output:
        table="results/{dataset}/scores/{method}.csv",
        provenance="results/{dataset}/scores/{method}.provenance.json",
    log:
        "logs/{dataset}/scores/{method}.log",
    params:
        job=job(plan.tables.scores),


use rule python_job as figure with:
    input:
        results=plotted_results,
    output:
        multiext("results/{dataset}/figures/{name}", ".png", ".pdf"),
    log:
        "logs/{dataset}/figures/{name}.log",
    params:
        job=job(plan.figures.figure),


# Each data set keeps its own tables, and results/ shows those of the configured one.
use rule python_job as publish_table with:
    input:
        original=configured_table,
    output:
        result=report(
            "results/{name}.csv",
            caption="captions/result.rst",
            category="Tables",
            labels=lambda wildcards: {"result": TABLES[wildcards.name].title},
        ),
        extra="results/{name}.provenance.json",
    log:
        "logs/tables/{name}.log",
    wildcard_constraints:
        name=any_of(TABLES),
    resources:
        mem_mb=growing(200),
    params:
        job=job(lambda name: plan.publish(TABLES[name])),


use rule python_job as publish_figure with:
    input:
        original=configured_figure,
    output:
        result=report(
            "results/{name}.png",
            caption="captions/result.rst",
            category="Figures",
            labels=lambda wildcards: {"result": FIGURES[wildcards.name].title},
        ),
        extra="results/{name}.pdf",
    log:
        "logs/figures/{name}.log",
    wildcard_constraints:
        name=any_of(FIGURES),
    resources:
        mem_mb=growing(200),
    params:
        job=job(lambda name: plan.publish(FIGURES[name])),


use rule python_job as page with:
    input:
        tables=expand(rules.publish_table.output.result, name=PAPER_TABLES),
        figures=expand(rules.publish_figure.output.result, name=PAPER_FIGURES),
    output:
        page=report("results/paper.html", caption="captions/page.rst", category="All results"),
    log:
        "logs/paper.log",
    resources:
        mem_mb=growing(500),
    params:
        job=job(plan.page),


use rule python_job as export_classes with:
    input:
        data=dataset_markers,
    output:
        classes="results/{dataset}/test.cla",
    log:
        "logs/{dataset}/test_classes.log",
    resources:
        mem_mb=growing(1000),
        runtime=growing(needs.minutes),
    params:
        job=job(stages.export_classes),


use rule python_job as export_matrix with:
    input:
        codes=first_seed_codes,
        classes=rules.export_classes.output.classes,
    output:
        matrix="results/{dataset}/matrices/{method}.matrix",
    log:
        "logs/{dataset}/matrices/{method}.log",
    params:
        job=job(stages.export_matrix),
