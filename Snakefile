from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir, "config.yaml")


report: "rules/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/datasets.smk"
include: "rules/descriptors.smk"
include: "rules/learning.smk"
include: "rules/indexes.smk"
include: "rules/results.smk"


rule demo:
    default_target: True
    input:
        "results/demo.csv",
        "results/demo.png",


rule paper:
    input:
        "results/paper.html",
