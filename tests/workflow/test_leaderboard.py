import pandas as pd
from matplotlib.image import imread

from shapeseek.datasets.generation import generate


def test_leaderboard(checkout, vision_model):
    generate(checkout / "data/things", classes=3, per_class=9)
    small = {"settings": {"pixels": 28}}
    checkout.configure(
        shards=1,
        steps=40,
        vision_model=str(vision_model),
        rigid_dataset="things",
        datasets={"things": {"up": "z"}, "posed": {"randomly_posed": "things"}},
        descriptors={"views": small, "upright-views": small, "four-views": small},
        leaderboard_datasets=["rigid_dataset", "posed"],
        leaderboard_methods=[
            "labelled-2d",
            "labelled-class",
            "labelled-two-stage",
            "unlabelled",
            "unlabelled-upright",
            "shapeDNA",
        ],
    )
    assert checkout.planned("results/leaderboard.csv")["train"] == 2
    checkout.run("results/leaderboard.png", "results/leaderboard.csv")
    board = pd.read_csv(checkout / "results/leaderboard.csv").set_index(["dataset", "method"])
    assert list(board.loc["posed"].index) == ["labelled-2d", "labelled-class", "labelled-two-stage", "unlabelled"]
    assert len(board.loc["things"]) == 5
    assert board.loc[("things", "labelled-2d"), ["dims", "bytes"]].tolist() == [2, 8]
    assert "inputs=points+four-views" in board.loc[("things", "labelled-2d"), "settings"]
    assert "inputs=views+mr-sprh+interior" in board.loc[("posed", "labelled-2d"), "settings"]
    assert "adapts to the test shapes" in board.loc[("things", "unlabelled"), "note"]
    assert board["FT"].min() > 80
    assert (board["seconds"] > 0).all()
    assert imread(checkout / "results/leaderboard.png").std() > 0.05


def test_a_missing_model_stops_the_run_and_swaps_no_method(checkout):
    generate(checkout / "data/things", classes=2, per_class=3)
    (checkout / "empty").mkdir()
    checkout.configure(shards=1, vision_model="empty", datasets={"things": {}})
    assert "choose a method that needs no model" in checkout.run("results/things/scores/unlabelled.csv", status=1)
    assert not (checkout / "results/things/codes").exists()
