"""The tables and figures that users ask for by name, with their captions."""

from dataclasses import dataclass

from shapeseek.retrievers.recipes import kobayashi, own, wang


@dataclass(frozen=True)
class Target:
    """A table or a figure."""

    dataset_key: str  # the key of the config that names its data set, or "demo"
    title: str
    caption: str
    methods: tuple[str, ...] = ()  # a plain table of scores has these rows
    graded: bool = False


def _rigid(title: str, caption: str, *methods: str) -> Target:
    return Target("rigid_dataset", title, caption, methods)


def _generic(title: str, caption: str, *methods: str) -> Target:
    return Target("generic_dataset", title, caption, methods, graded=True)


DEMO_METHOD = "Fourier-Isomap"
TABLES = {
    "table1": _rigid("Table 1", "The settings that attraction and repulsion ran with, and how long it ran."),
    "table2": _rigid("Table 2", "Seconds for each reducer on the training split, and for attraction and repulsion."),
    "table3": _rigid(
        "Table 3",
        "Milliseconds for one 10-NN query, as the mean of 10,000 calls on one thread: a kd-tree on the 2-descriptors, "
        "and faiss on the long ones, exact and by HNSW with its recall. Last, the time to encode one descriptor.",
    ),
    "table4": _rigid(
        "Table 4",
        "Retrieval of rigid shapes on the test split, in percent.",
        *wang.rows_of("CSD"),
        *wang.rows_of("Fourier"),
    ),
    "table5": Target(
        "nonrigid_dataset",
        "Table 5",
        "Retrieval of non-rigid shapes on the test third, in percent.",
        (*wang.rows_of("shapeDNA"),),
    ),
    "table6": _rigid(
        "Table 6",
        "The 2-descriptors without (noAR) and with attraction and repulsion.",
        *(f"Fourier-{reducer}{suffix}" for reducer in wang.REDUCERS for suffix in ("-noAR", "")),
    ),
    "logarithm": _rigid(
        "The share of the logarithm",
        "Our networks read the logarithms of the Fourier descriptor and of shapeDNA. Here each baseline of Tables 4 "
        "and 5 stands beside the same baseline on those logarithms.",
        *(
            name + rest
            for descriptor in wang.WITH_LOGARITHM
            for rest in ("", *(f"-{label}" for label in wang.BASELINES))
            for name in wang.unreduced(descriptor)
        ),
    ),
    "regression": _rigid(
        "Classification or regression",
        "The same networks and points, with the coordinates classified into intervals or fitted by least squares.",
        *(f"{name}-Isomap{suffix}" for name in ("CSD", "Fourier") for suffix in ("", "-regression")),
    ),
    "intervals": _rigid(
        "The choice of M",
        "Fourier-Isomap with each axis cut into M intervals. The row without a suffix has M = 100.",
        *(f"Fourier-Isomap-M{count}".removesuffix("-M100") for count in wang.INTERVAL_COUNTS),
    ),
    "adaptive": _generic(
        "The database-adaptive distance",
        "The rows of Kobayashi et al.'s Tables 1a (paper_FT-HR, …) and 1b (paper_cad_FT-HR, …), in percent. "
        "A final number is the size of the corpus. Their figures come from other collections and grades, so only "
        "the order of rows compares.",
        *("SR-SPRH-K", "MR-L0-SPRH-K", *kobayashi.UNLEARNED, "LLE-MR-SPRH-C", "LLE-MR-SPRH-C-5000"),
        *("LLE-MR5-SPRH-C-5000", "LLE-MR-SPRH-C-10000", "MR-SPRH-C-sqrt", "LLE-MR-SPRH-C-sqrt", "Makadia"),
    ),
    "adaptive_features": _generic(
        "Features",
        "Each feature at one resolution (SR) and at six (MR), under its usual distance, the cosine, and after LLE.",
        *(
            name
            for feature, usual in kobayashi.USUAL_DISTANCES.items()
            for levels in ("SR", "MR")
            for name in (f"{levels}-{feature}-{usual}", f"{levels}-{feature}-C", f"LLE-{levels}-{feature}-C")
        ),
    ),
    "adaptive_reducers": _generic(
        "Reducers",
        "MR-SPRH after each reducer.",
        *kobayashi.UNLEARNED,
        *(f"{name}-MR-SPRH-C" for name in kobayashi.REDUCERS),
    ),
    "adaptive_distances": _generic(
        "Distances",
        "MR-SPRH under each distance, before and after LLE. KLD needs histograms, so it cannot follow a reducer.",
        *(f"MR-SPRH-{letter}" for letter in kobayashi.DISTANCES),
        *(f"LLE-MR-SPRH-{letter}" for letter in kobayashi.DISTANCES if letter != "K"),
    ),
    "adaptive_corpus_size": _generic(
        "The size of the corpus",
        "Corpora drawn from the training half and the extra collections together.",
        *kobayashi.UNLEARNED,
        *(f"{name}-{size}" for name in kobayashi.SIZE_SERIES for size in kobayashi.CORPUS_SIZES),
    ),
    "adaptive_corpus_kind": _generic(
        "The kind of corpus",
        "Two databases, each with a corpus of its own kind and an equally large one of the other's.",
    ),
    "leaderboard": _rigid(
        "Leaderboard", "Every method on every listed data set that it suits, with its bytes and CPU seconds a shape."
    ),
    "novel_classes": _rigid(
        "Classes left out of training",
        "The labelled methods with every fifth class hidden in training. NN_new and FT_new are those classes' scores.",
        *(f"labelled-{name}-novel" for name in own.LABELLED_CODES),
    ),
    "variants": _rigid("Your methods", "Every entry under `methods` in the config, on the test split."),
    "validation": _rigid(
        "Your methods on the validation split",
        "Every entry under `methods` in the config, scored on shapes that are held out of the training split.",
    ),
    "demo": Target(
        "demo",
        "Demo",
        "Retrieval on a generated collection.",
        ("CSD", "CSD-Isomap", "Fourier", DEMO_METHOD, "Fourier-tSNE", "Fourier-LDA", "MR-SPRH-K"),
    ),
}
TIMED_TABLES = ("table2", "table3")
FIGURES = {
    "figure2": _rigid(
        "Figure 2", "Attraction and repulsion on the Isomap embedding of the training shapes' Fourier descriptors."
    ),
    "figure4": _rigid("Figure 4", "The repulsive force between two classes against their distance. It peaks at d = σ."),
    "figure5": _rigid("Figure 5", "Precision against recall for each descriptor and its 2-descriptor."),
    "figure6": _rigid(
        "Figure 6", "A random test shape for each descriptor, and its nearest shapes before and after reduction."
    ),
    "figure7": _rigid("Figure 7", "Precision against recall for the Fourier descriptor and its 2- and 3-descriptors."),
    "adaptive_corpus_size": _generic("The size of the corpus", "First tier against the number of shapes learned from."),
    "leaderboard": _rigid("Leaderboard", "First tier against the bytes stored for a shape."),
    "demo": Target("demo", "Demo", "The test shapes at their two numbers, and some queries."),
}
_OURS = ("leaderboard", "novel_classes", "variants", "validation", "demo")
PAPER_TABLES = [name for name in TABLES if name not in _OURS]
PAPER_FIGURES = [name for name in FIGURES if name not in _OURS]
