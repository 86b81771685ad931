from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir, "config.yaml")


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/inputs.smk"
include: "rules/template.smk"
include: "rules/datasets.smk"
include: "rules/descriptors.smk"
include: "rules/learning.smk"
include: "rules/indexes.smk"
include: "rules/results.smk"
include: "rules/comparisons.smk"


rule demo:
    default_target: True
    input:
        expand(rules.publish_table.output.result, name="demo"),
        expand(rules.publish_figure.output.result, name="demo"),


rule paper:
    input:
        rules.page.output.page,
