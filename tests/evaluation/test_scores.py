import numpy as np
import pytest

from shapeseek.core.errors import FileError
from shapeseek.evaluation.graded import graded_scores, tree_gains
from shapeseek.evaluation.matrix import write_matrix
from shapeseek.evaluation.princeton import evaluate
from shapeseek.evaluation.relevance import read_relevance

POSITIONS, LABELS = np.array([0, 1, 5, 3, 7, 8, 13]), np.array(list("AAABBBB"))


def on_a_line(positions):
    return lambda rows: np.abs(positions[rows, None] - positions)


def test_worked_example():
    result = evaluate(on_a_line(POSITIONS), LABELS, seed=None)
    np.testing.assert_allclose(list(result.means().values()), [71.43, 42.86, 92.86, 59.52, 73.44, 69.33], atol=0.006)
    np.testing.assert_allclose(result.scores[4], [1, 0.6667, 1, 0.6667, 0.7836, 0.7556], atol=1e-4)
    assert np.isnan(result.curve()[:6]).all()
    np.testing.assert_allclose(result.curve()[[6, 9, 14, 19]], [0.8060, 0.7488, 0.6702, 0.6190], atol=1e-4)


def test_small_and_unclassified_classes_are_distractors_only():
    labels = np.array(["A", "A", "A", "B", "B", "-1", "-1", "-1"])
    result = evaluate(on_a_line(np.array([0, 10, 11, 1, 50, 60, 70, 80])), labels, seed=0)
    assert result.scores[:, 0].tolist() == [0, 1, 1]


def test_each_query_gets_its_own_shuffle_of_ties():
    labels = np.repeat(["A", "B"], [900, 100])
    for seed in range(3):  # one shuffle for all queries would give about 90 or 10, never the expected 82
        assert evaluate(on_a_line(np.zeros(1000)), labels, seed).means()["NN"] == pytest.approx(82, abs=3)


def test_graded_worked_example():
    gains = np.zeros(30, int)
    gains[[0, 3, 8]], gains[[1, 5, 26]] = 2, 1
    np.testing.assert_allclose(graded_scores(gains), [0.6111, 1 / 3, 5 / 12, 0.6417, 8 / 9, 0.7627], atol=1e-4)
    np.testing.assert_allclose(graded_scores(np.sort(gains)[::-1]), [1, 1, 0.5, 1, 1, 1])


def test_siblings_are_marginally_relevant_but_the_root_relates_nothing():
    gains = tree_gains(np.array(["a", "a", "b", "c", "d"]), {"a": "x", "b": "x"})
    assert gains(np.array([0, 3])).tolist() == [[2, 2, 1, 0, 0], [0, 0, 0, 2, 0]]


def relevance(tmp_path, text):
    (tmp_path / "grades.csv").write_bytes(text.encode())
    return read_relevance(tmp_path / "grades.csv", ["q/one.off", "q/two.off"], ["db/a.off", "db/b.off"]).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "one,a,2\ntwo,b,1\n",
        "one,a,2E+00,looks just the same\ntwo,b,1\n",
        "one  a 2\n# a comment\ntwo b 1",
        '\ufeffGrades, 2006;;\r\n;;\r\nquery;shape;grade\r\n"q\\one.off";db\\a.off;2\r\n;;\r\ntwo; b.off ;1,0\r\n',
        "one\ta\t2\t\none\tb\t0\t\ntwo\tb\t1\t\n",
    ],
)
def test_relevance_files_as_people_save_them(tmp_path, text):
    assert relevance(tmp_path, text) == [[2, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("one,a,3\ntwo,b,1", "line 1"), ("one,c,2", "'c' is no shape"), ("one,a,2\none,a,1", "again"), ("", "no line")],
)
def test_unclear_relevance_files(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        relevance(tmp_path, text)


@pytest.mark.parametrize("seed", range(10))
def test_scores_ignore_the_order_of_shapes_and_the_scale_of_distances(seed):
    random = np.random.default_rng(seed)
    labels = np.repeat(list("abcde"), random.integers(3, 12, 5)).astype(object)
    distances = random.random((len(labels),) * 2) + 0.3 * (labels[:, None] != labels)
    order = random.permutation(len(labels))
    scores = evaluate(lambda rows: distances[rows], labels, seed).means()
    assert evaluate(lambda rows: np.exp(distances[order][rows][:, order]), labels[order], 0).means() == pytest.approx(
        scores
    )
    assert all(0 <= score <= 100 for score in scores.values())
    assert scores["FT"] <= scores["ST"]
    perfect = evaluate(lambda rows: 1.0 * (labels[rows, None] != labels), labels, seed).means()
    assert [perfect[name] for name in ("NN", "FT", "ST", "DCG", "mAP")] == pytest.approx([100] * 5)


def test_an_exported_matrix_stays_below_the_distance_that_psbtable_gives_the_query_itself(tmp_path):
    write_matrix(tmp_path / "m", lambda rows: np.array([[0, np.inf], [1e300, 0.5]])[rows], 2)
    matrix = np.fromfile(tmp_path / "m", "<f4")
    assert matrix[3] == 0.5
    assert 1e30 < matrix[1] == matrix[2] < np.finfo(np.float32).max
