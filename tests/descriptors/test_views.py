import json

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save_file
from transformers import Dinov2Model

from shapes import flipped, icosphere, lopsided, save, turned
from shapeseek.core.errors import UserError
from shapeseek.core.machine import RunOptions
from shapeseek.datasets.generation import generated_shape
from shapeseek.descriptors.dinov2 import VisionModel
from shapeseek.descriptors.extraction import extract
from shapeseek.descriptors.points import points
from shapeseek.descriptors.pretrained import model_folder
from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.descriptors.view_features import pooled_features
from shapeseek.descriptors.views import all_round_views, upright_views
from shapeseek.encoder.precision import fastest_dtype
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.shape import Shape


def described(render, shape, **settings):
    return pooled_features(render(shape, **settings), device="cpu", **settings)


def gap(first, second):
    return np.linalg.norm(first - second) / np.linalg.norm(first)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.02)])
def test_the_model_is_that_of_transformers(vision_model, dtype, tolerance):
    images = torch.rand(3, 42, 42)
    mean, deviation = (torch.tensor(row)[:, None, None] for row in ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    expected = Dinov2Model.from_pretrained(vision_model)((images[:, None] - mean) / deviation).last_hidden_state
    assert gap(expected.detach().numpy(), VisionModel(vision_model, 42, dtype)(images).numpy()) < tolerance


@pytest.mark.parametrize(
    ("features", "dtype"), [({"avx512_f": True}, torch.float32), ({"avx512_bf16": True}, torch.bfloat16)]
)
def test_bfloat16_is_used_only_where_the_processor_has_it(monkeypatch, features, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert fastest_dtype() == dtype


def test_without_the_model_the_message_gives_both_ways_out(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    for model in ("facebook/dinov2-small", str(tmp_path)):
        with pytest.raises(UserError, match=r"vision_model=FOLDER.*MR-SPRH-K"):
            model_folder(model, "main")


@pytest.mark.parametrize(
    ("settings", "tensor", "cause"),
    [
        ({"model_type": "clip"}, "vision_model.weight", "architecture clip"),
        ({"model_type": "dinov2_with_registers"}, "embeddings.register_tokens", "architecture dinov2_with_registers"),
        ({"use_swiglu_ffn": True}, "embeddings.cls_token", "SwiGLU"),
        ({}, "resnet.stem.weight", "another architecture, such as resnet.stem.weight"),
    ],
)
def test_another_architecture_is_refused_by_name(vision_model, tmp_path, settings, tensor, cause):
    config = json.loads((vision_model / "config.json").read_text()) | settings
    (tmp_path / "config.json").write_text(json.dumps(config))
    save_file({tensor: torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(UserError, match=cause):
        model_folder(str(tmp_path), "main")


@pytest.mark.parametrize("shape", [lopsided(), clean(generated_shape(2, 0))], ids=["round", "boxy"])
def test_all_round_views_ignore_pose_and_normals(vision_model, shape):
    views = [
        described(all_round_views, item, pixels=56, model=str(vision_model), revision="")
        for item in (shape, flipped(turned(shape)), icosphere(2))
    ]
    assert gap(views[0], views[1]) < 0.05 * gap(views[0], views[2])


def test_upright_inputs_follow_the_declared_axis(vision_model):
    shape = lopsided()
    y_up = Shape(shape.vertices[:, [0, 2, 1]] * [1, 1, -1], shape.faces)
    settings = {"count": 4, "pixels": 56, "model": str(vision_model), "revision": ""}
    expected, right, wrong = (
        described(upright_views, item, up=up, **settings) for item, up in ((shape, "z"), (y_up, "y"), (y_up, "z"))
    )
    assert gap(expected, right) < 0.05 * gap(expected, wrong)
    np.testing.assert_allclose(points(y_up, up="y", count=99)[:, 2], points(shape, up="z", count=99)[:, 2])


@pytest.mark.parametrize("device", ["cpu:0", "cuda"])
def test_workers_can_feed_a_model_that_runs_elsewhere(vision_model, tmp_path, monkeypatch, device):
    """Any device but plain "cpu" takes the path of a GPU."""
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    files = {str(number): save(generated_shape(number, 0), tmp_path / f"{number}.off") for number in range(3)}
    call = DESCRIPTORS["views"].configured(model=str(vision_model))
    call.settings["pixels"] = 56
    expected = extract(files, call, RunOptions(1)).values
    monkeypatch.setattr("shapeseek.descriptors.extraction.device_for", lambda *_: device)
    assert gap(expected, extract(files, call, RunOptions(2)).values) < 0.1 * gap(expected[0], expected[1])
