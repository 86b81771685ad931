import json

import numpy as np
import pandas as pd

from shapeseek.storage.store import Store, strings, write_store
from shapeseek.workflow.table_rows import PageSection, ScoredSet, ScoreRow
from shapeseek.workflow.tables.output import Table, write_table
from shapeseek.workflow.tables.page import write_page
from shapeseek.workflow.tables.scores import score_table


def codes(path, positions, split="test", left_out=()):
    ids = [name for name in positions if name not in left_out]
    values = np.array([positions[name] for name in ids], np.float32).reshape(-1, 1, 1)
    splits = strings("query" if name.startswith("q/") else split for name in ids)
    settings = {"distance": "l2", "files": len(positions), "parents": {}}
    store = Store(
        strings(ids), strings(name[0] for name in ids), splits, values, settings, dict.fromkeys(left_out, "bad")
    )
    write_store(path, "codes", store)
    return path


def test_rows_score_the_same_shapes_and_count_the_rest(tmp_path):
    positions = {"a1": 0, "a2": 1, "a3": 2, "a4": 99, "b1": 10, "b2": 11, "b3": 12}
    whole, part = codes(tmp_path / "1.h5", positions), codes(tmp_path / "2.h5", positions, left_out=["a4"])
    rows = [ScoreRow("d", {"dataset": "d", "method": "m"}, files) for files in ([whole] * 2, [part] * 2, [])]
    table = score_table(rows, {"d": ScoredSet(10)}, [0, 1], graded=False)
    write_table([tmp_path / "t.csv", tmp_path / "t.json"], lambda: table)
    frame = pd.read_csv(tmp_path / "t.csv")
    assert list(frame)[:9] == ["dataset", "method", "dims", "NN", "FT", "ST", "E", "DCG", "mAP"]
    assert frame.loc[:1, ["FT", "test_shapes", "left_out", "missing"]].values.tolist() == [[100, 6, 1, 3]] * 2
    assert frame["FT_sd"].isna().all()  # both seeds have the same codes
    assert frame["note"][1].startswith("exactly the codes of m")
    assert frame["FT"].isna().tolist() == [False, False, True]
    assert json.loads((tmp_path / "t.json").read_text())["left_out"] == {"d": {"a4": "bad"}}


def test_separate_queries_are_graded_by_a_relevance_file(tmp_path):
    path = codes(tmp_path / "c.h5", {"q/x.off": 0, "a.off": 1, "b.off": 2, "c.off": 3, "d.off": 4}, left_out=["d.off"])
    (tmp_path / "r.csv").write_text("x,b,2\nx,c,1\nx,d,2\n")
    dataset = ScoredSet(None, tmp_path / "r.csv", "q")
    row = score_table([ScoreRow("d", {}, [path])], {"d": dataset}, [0], graded=True).rows[0]
    assert (row["AP-HR"], row["FT-HR"], row["NCG@25"], "NN" in row) == (50, 0, 100, False)


def test_text_stays_text_in_spreadsheets_and_pages(tmp_path):
    write_table([tmp_path / "t.csv", tmp_path / "t.json"], lambda: Table([{"id": "=1+1", "label": "<b>", "x": -1}]))
    write_page(tmp_path / "p.html", [PageSection(tmp_path / "t.csv", "T", "<i>")])
    assert (tmp_path / "t.csv").read_text() == "id,label,x\n'=1+1,<b>,-1\n"
    assert "&lt;b&gt;" in (tmp_path / "p.html").read_text()
    assert "<i>" not in (tmp_path / "p.html").read_text()
