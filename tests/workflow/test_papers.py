"""The real rules, on tiny generated collections."""

import json
import os
from contextlib import contextmanager

import pandas as pd
import pytest
from matplotlib.image import imread

from shapeseek.cli.main import main
from shapeseek.datasets.generation import generate
from shapeseek.retrievers.recipes.wang import rows_of

TABLE_4 = "results/table4.csv"
TARGETS = [TABLE_4, *(f"results/{name}.csv" for name in ("table3", "table5", "table1", "table2", "adaptive"))]
TARGETS += [*(f"results/figure{number}.png" for number in (2, 4, 5, 6)), "results/bodies/matrices/shapeDNA.matrix"]


@pytest.fixture(scope="module")
def built(shared_checkout):
    checkout = shared_checkout
    generate(checkout / "data/parts", classes=4, per_class=12)
    generate(checkout / "data/bodies", classes=2, per_class=9)
    (checkout / "data/parts/chair/test/broken.off").write_text("OFF\n8 12 0\n0 0 0\n")
    datasets = {"parts": {"shapes": 50}, "bodies": {"kind": "nonrigid"}}
    names = {
        "rigid_dataset": "parts",
        "nonrigid_dataset": "bodies",
        "generic_dataset": "parts",
        "extra_corpus": ["bodies"],
    }
    checkout.configure(datasets=datasets, shards=2, steps=40, **names)
    checkout.run(*TARGETS)
    return checkout


def table(checkout, name):
    return pd.read_csv(checkout / f"results/{name}.csv").set_index("method")


@contextmanager
def edited(path, addition="\n# an edit\n"):
    content, status = path.read_bytes(), path.stat()
    path.write_bytes(content + addition.encode())
    try:
        yield
    finally:
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_table_4(built):
    scores = table(built, "table4")
    assert list(scores.index) == rows_of("CSD") + rows_of("Fourier")
    assert scores["dims"].tolist() == [7, *[2] * 7, 4096, 4096, *[2] * 7]
    assert scores["FT"].min() > 40  # chance is 20
    assert scores[["test_shapes", "left_out", "missing"]].drop_duplicates().values.tolist() == [[16, 1, 1]]
    assert scores.loc["Fourier-Isomap", ["paper_dataset", "paper_FT"]].tolist() == ["modelnet40", 46.3]
    assert scores["within_class"].notna().sum() == 8
    provenance = json.loads((built / "results/table4.provenance.json").read_text())
    assert "fewer vertices" in provenance["left_out"]["parts"]["chair/test/broken.off"]


def test_the_other_tables(built):
    assert table(built, "table5")["test_shapes"].tolist() == [6] * 9
    assert table(built, "table1")["k"].tolist() == [3] * 8 + [1] * 4
    assert (table(built, "table2")[["reducer_s", "attraction_s"]] > 0).all(axis=None)
    assert table(built, "table3")["long_dims"].tolist() == [7, 50, 4096]
    adaptive = table(built, "adaptive")
    assert adaptive.loc[["LLE-MR-SPRH-C", "LLE-MR-SPRH-C-5000"], "training_shapes"].tolist() == [32, 44]
    assert adaptive.loc["LLE-MR-SPRH-C-5000", "test_shapes_in_corpus"] == 6  # both sets come from one generator
    assert "only 44 shapes" in adaptive.loc["LLE-MR-SPRH-C-5000", "departures"]
    assert adaptive.loc[["MR-L0-SPRH-K", "MR-SPRH-K"], "dims"].tolist() == [625, 3750]
    assert adaptive["NDCG@25"].isna().tolist() == [False] * 10 + [True]


@pytest.mark.parametrize("number", [2, 4, 5, 6])
def test_figures_are_drawn(built, number):
    assert imread(built / f"results/figure{number}.png").std() > 0.05
    assert (built / f"results/figure{number}.pdf").read_bytes().startswith(b"%PDF")


def test_the_exported_matrix_scores_as_the_table_does(built, capsys):
    main(["evaluate", str(built / "results/bodies/test.cla"), str(built / TARGETS[-1]), "--format", "json"])
    scores = json.loads(capsys.readouterr().out)
    assert scores == pytest.approx(table(built, "table5").loc["shapeDNA", list(scores)].to_dict(), abs=0.01)


def test_a_second_run_does_nothing(built):
    assert built.planned(*TARGETS) == {}


def test_a_changed_setting_reruns_only_what_reads_it(built):
    tail = {"train": 1, "encode": 1, "table": 1, "publish_table": 1}
    assert built.planned(TABLE_4, "--config", "methods={CSD-MDS: {M: 50}}") == tail
    assert built.planned(TABLE_4, "--config", "methods={CSD-MDS: {sigma: 0.3}}") == tail | {"refine": 1}
    assert built.planned(TABLE_4, "--config", "seeds=0,1") == tail | {"train": 8, "encode": 8}


def test_a_changed_module_reruns_only_what_imports_it(built):
    library = built / "workflow_scripts/shapeseek"
    with edited(library / "reduction/tsne.py"):
        assert built.planned(TABLE_4) == {
            "embed": 2,
            "refine": 2,
            "train": 2,
            "encode": 2,
            "table": 1,
            "publish_table": 1,
        }
    with edited(library / "descriptors/convexity.py"):
        jobs = built.planned(TABLE_4)
        assert (jobs["extract"], jobs["merge"], jobs["train"]) == (2, 1, 4)
    with edited(library / "retrievers/classifier.py"), edited(library / "workflow/plots/style.py"):
        assert built.planned(TABLE_4) == {}


def test_a_changed_added_or_removed_mesh_reruns_its_shard_alone(built):
    mesh, target = built / "data/parts/bottle/train/bottle_0000.off", "results/parts/descriptors/csd.h5"
    with edited(mesh):
        changed = built.planned(target)
    mesh.with_name("new.off").hardlink_to(mesh)
    added = built.planned(target)
    mesh.with_name("new.off").replace(built / "aside")
    mesh.unlink()
    removed = built.planned(target)
    (built / "aside").replace(mesh)
    assert changed == added == removed == {"extract": 1, "merge": 1}


def test_point_clouds_skip_the_rows_that_need_a_surface(built):
    text = built.run(
        "--dry-run", TABLE_4, "--config", "rigid_dataset=dots", "datasets={dots: {path: data/parts, points: true}}"
    )
    assert "descriptors/fourier.h5" in text
    assert "descriptors/csd.h5" not in text
