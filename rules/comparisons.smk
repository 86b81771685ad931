use rule python_job as compare with:
    input:
        codes=compared_codes,
        digests=data_digests(plan.comparisons.compare),
    output:
        table="results/comparisons/{name}/scores.csv",
        provenance="results/comparisons/{name}/scores.provenance.json",
        latex="results/comparisons/{name}/scores.tex",
        per_class="results/comparisons/{name}/per_class.csv",
        per_query="results/comparisons/{name}/per_query.csv",
    log:
        "logs/comparisons/{name}/scores.log",
    resources:
        mem_mb=growing(comparison_memory),
        runtime=growing(comparison_minutes),
    params:
        job=job(plan.comparisons.compare),


use rule python_job as draw_comparison with:
    input:
        codes=drawn_codes,
    output:
        figures=directory("results/comparisons/{name}/figures"),
    log:
        "logs/comparisons/{name}/figures.log",
    resources:
        mem_mb=growing(comparison_memory),
        runtime=growing(comparison_minutes),
    params:
        job=job(plan.comparisons.draw_comparison),


use rule python_job as report_comparison with:
    input:
        table=rules.compare.output.table,
        per_class=rules.compare.output.per_class,
        figures=rules.draw_comparison.output.figures,
    output:
        report="results/comparisons/{name}/report.html",
    log:
        "logs/comparisons/{name}/report.log",
    resources:
        mem_mb=growing(1000),
        runtime=growing(15),
    params:
        job=job(plan.comparisons.report_comparison),
