# Input functions, for the inputs that depend on a method's recipe or on the config. Each is named for what it returns.


@exits_on_mistakes
def dataset_markers(wildcards):
    """The output of `download` or `generate`, or nothing for a folder of the user's own."""
    names = [wildcards.dataset, wildcards.get("source", wildcards.dataset)]
    return [marker for name in dict.fromkeys(names) for marker in plan.datasets.markers(name)]


@exits_on_mistakes
def pretrained_models(wildcards):
    if wildcards.get("descriptor"):
        descriptors = [stages.descriptor(wildcards.descriptor)]
    else:
        descriptors = plan.indexes.descriptors(**wildcards)
    return expand(rules.download_model.output.marker, name=models(descriptors))


@exits_on_mistakes
def descriptor_shards(wildcards):
    """A validation split shares those of its whole data set, unless they hold only the test shapes."""
    dataset = wildcards.dataset if wildcards.descriptor.endswith(".test") else plan.datasets.whole(wildcards.dataset)
    count, name = plan.datasets.shards(dataset), wildcards.descriptor
    return expand(rules.extract.output.store, dataset=dataset, descriptor=name, shard=range(count), shards=count)


@exits_on_mistakes
def index_shards(wildcards):
    count = plan.datasets.shards(wildcards.dataset)
    return expand(rules.describe_for_index.output.descriptions, shard=range(count), shards=count, **wildcards)


@exits_on_mistakes
def method_descriptors(wildcards):
    """One store for each input of the method. `import_descriptors` has the same pattern as `merge`."""
    names = stages.store_names(wildcards.dataset, wildcards.method)
    return expand(rules.merge.output.store, dataset=wildcards.dataset, descriptor=names)


@exits_on_mistakes
def corpus_descriptors(wildcards):
    """One store for each data set that the method's reducer learns from."""
    pair = wildcards.dataset, wildcards.method
    return expand(rules.merge.output.store, dataset=stages.corpus(*pair), descriptor=stages.store_names(*pair))


@exits_on_mistakes
def corpus_overlaps(wildcards):
    sources = stages.checked_corpus(wildcards.dataset, wildcards.method)
    return expand(rules.find_overlap.output.overlap, dataset=wildcards.dataset, source=sources)


@exits_on_mistakes
def shared_embedding(wildcards):
    """Methods that differ only in later steps share one. A method without a reducer has none."""
    if not stages.corpus(wildcards.dataset, wildcards.method):
        return []
    return rules.embed.output.embedding.format(dataset=wildcards.dataset, method=stages.owner(wildcards.method))


@exits_on_mistakes
def refined_targets(wildcards):
    """Only Wang et al.'s networks have them. A classifier learns the classes themselves."""
    has_reducer = stages.corpus(wildcards.dataset, wildcards.method)
    return rules.refine.output.targets.format(**wildcards) if has_reducer else []


@exits_on_mistakes
def shared_predictions(wildcards):
    return rules.predict.output.codes.format(**{**wildcards, "method": stages.owner(wildcards.method)})


@exits_on_mistakes
def first_seed_codes(wildcards):
    """An output of `encode`, `select_code` or `project`."""
    return stages.codes_path(wildcards.dataset, wildcards.method, plan.config.seeds[0])


@exits_on_mistakes
def method_codes(wildcards):
    """For each seed, an output of `encode`, `select_code` or `project`."""
    return sorted(set(plan.tables.scores(**wildcards).files))


@exits_on_mistakes
def tabulated_results(wildcards):
    """The codes of each row. Table 1 reads refined targets instead, Table 2 descriptors, and Table 3 checkpoints too."""
    return sorted(set(plan.tables.table(**wildcards).files))


def data_digests(planner):
    """The outputs of `digest_data` for the data sets that a table scores or learns from."""
    return exits_on_mistakes(lambda wildcards: planner(**wildcards).digests)


@exits_on_mistakes
def compared_codes(wildcards):
    """The codes of each method of a comparison, on each of its data sets and for each seed."""
    return sorted(set(plan.comparisons.compare(**wildcards).files))


@exits_on_mistakes
def drawn_codes(wildcards):
    """Those of the first seed."""
    return sorted(set(plan.comparisons.draw_comparison(**wildcards).files))


@exits_on_mistakes
def plotted_results(wildcards):
    """Codes, the refined targets of Figure 2, or a table."""
    return sorted(set(plan.figures.figure(**wildcards).files))


def configured_table(wildcards):
    return expand(rules.table.output, dataset=plan.dataset_of(TABLES[wildcards.name]), name=wildcards.name)


def configured_figure(wildcards):
    return expand(rules.figure.output, dataset=plan.dataset_of(FIGURES[wildcards.name]), name=wildcards.name)
