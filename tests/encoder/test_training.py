import numpy as np
import pytest
import torch

from shapeseek.core.errors import FileError, UserError
from shapeseek.encoder.checkpoint import load_encoder, save_encoder
from shapeseek.encoder.intervals import Intervals
from shapeseek.encoder.model import Architecture, Encoder
from shapeseek.encoder.optimising import Resume, Schedule, choose_device
from shapeseek.encoder.training import train

CPU = torch.device("cpu")
CENTRES = np.array([[0, 0], [1, 0.3], [0.4, 1]])


def problem(shape, regression=False):
    generator, classes = np.random.default_rng(0), np.arange(96) % 3
    inputs = generator.normal(size=(3, *shape))[classes] + 0.1 * generator.normal(size=(96, *shape))
    return inputs.astype(np.float32), CENTRES[classes], Architecture(shape, 2, 4, 100, regression, False)


def same_weights(first, second):
    return all(torch.equal(tensor, second.state_dict()[name]) for name, tensor in first.state_dict().items())


def test_intervals_are_open_on_the_left_and_decode_to_their_right_end():
    intervals = Intervals.covering(np.array([[0.0], [8]]), 4)
    numbers = intervals.encode(np.array([[0], [2], [2.1], [8]]))
    assert numbers.ravel().tolist() == [0, 0, 1, 3]
    assert intervals.decode(numbers).ravel().tolist() == [2, 2, 4, 8]


@pytest.mark.parametrize(
    ("shape", "regression", "error"), [((7,), False, 0.0101), ((16, 16, 16), False, 0.0101), ((50,), True, 0.2)]
)
def test_networks_learn_their_points(shape, regression, error):
    inputs, points, architecture = problem(shape, regression)
    encoder = train(inputs[:72], points[:72], architecture, Schedule(100, 0, batch=24), CPU)
    assert np.abs(encoder.encode(inputs[72:]) - points[72:]).max() < error


def test_the_seed_decides_the_weights():
    first, again, other = (train(*problem((7,)), Schedule(5, seed), CPU) for seed in (0, 0, 1))
    assert same_weights(first, again)
    assert not same_weights(first, other)


def interrupted(monkeypatch, task, resume, device=CPU):
    loss, steps = Encoder.loss, list(range(7 * task[2].dims))
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(Encoder, "loss", lambda *arguments: (steps.pop(), loss(*arguments))[1])
        train(*task, Schedule(12, 0), device, resume)


@pytest.mark.parametrize("shape", [(50,), (16, 16, 16)])
def test_resumed_training_ends_as_an_undisturbed_one(tmp_path, monkeypatch, caplog, shape):
    caplog.set_level("INFO", "shapeseek")
    resume = Resume(tmp_path / "progress", every_seconds=0)
    interrupted(monkeypatch, problem(shape), resume)
    resumed = train(*problem(shape), Schedule(12, 0), CPU, resume)
    assert "resuming at step 7" in caplog.text
    assert same_weights(resumed, train(*problem(shape), Schedule(12, 0), CPU))


@pytest.mark.parametrize("change", ["data", "damage"])
def test_foreign_or_damaged_progress_is_not_resumed(tmp_path, monkeypatch, change):
    resume, (inputs, points, architecture) = Resume(tmp_path / "progress", every_seconds=0), problem((7,))
    interrupted(monkeypatch, (inputs + (change == "data"), points, architecture), resume)
    if change == "damage":
        resume.path.write_bytes(resume.path.read_bytes()[:-100] + b"x" * 100)
    runs = [train(inputs, points, architecture, Schedule(12, 0), CPU, where) for where in (resume, None)]
    assert same_weights(*runs)


def test_checkpoint_gives_the_same_codes_and_notices_damage(tmp_path):
    inputs, points, architecture = problem((16, 16, 16))
    encoder, path = train(inputs, points, architecture, Schedule(5, 0), CPU), tmp_path / "model.safetensors"
    save_encoder(path, encoder, {"steps": 5})
    loaded, settings = load_encoder(path)
    np.testing.assert_array_equal(loaded.encode(inputs), encoder.encode(inputs))
    assert settings == {"steps": 5}
    path.write_bytes(path.read_bytes()[:-100] + b"x" * 100)
    with pytest.raises(FileError, match="damaged"):
        load_encoder(path)


def test_a_missing_gpu_is_an_error_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == CPU
    with pytest.raises(UserError, match="no GPU"):
        choose_device("cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_training_resumes_on_a_gpu_and_its_checkpoint_works_on_the_cpu(tmp_path, monkeypatch):
    task, resume, gpu = problem((16, 16, 16)), Resume(tmp_path / "progress", every_seconds=0), choose_device("auto")
    interrupted(monkeypatch, task, resume, gpu)
    encoder = train(*task, Schedule(12, 0), gpu, resume)
    save_encoder(tmp_path / "model", encoder, {})
    assert encoder.mean.is_cuda
    assert np.mean(load_encoder(tmp_path / "model")[0].encode(task[0]) == encoder.encode(task[0])) > 0.95
