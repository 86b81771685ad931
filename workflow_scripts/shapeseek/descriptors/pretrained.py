"""Finding the pretrained model: in a local folder, in Hugging Face's cache, or else by download."""

import json
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError, safe_open

from shapeseek.core.arguments import user_path
from shapeseek.core.errors import UserError
from shapeseek.storage.file_state import file_sha256, file_state

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_SETTINGS = ("num_attention_heads", "num_hidden_layers", "patch_size", "layer_norm_eps")
_LAYER_TENSORS = ("norm1.weight", "attention.attention.query.bias", "layer_scale1.lambda1", "mlp.fc1.weight")


def model_folder(model: str, revision: str) -> Path:
    """The folder of `model`, which is a folder itself or a name on Hugging Face. A cached copy needs no network.

    Raises `UserError` unless it is a DINOv2 that `VisionModel` can run.
    """
    config = _model_file(model, revision, _CONFIG)
    layers = _checked_layers(model, config)  # before the weights are downloaded
    _check_weights(model, _model_file(model, revision, _WEIGHTS), layers)
    return config.parent


def _model_file(model: str, revision: str, name: str) -> Path:
    file = user_path(model) / name
    try:
        if not file.parent.is_dir():
            cached = try_to_load_from_cache(model, name, revision=revision)
            file = Path(cached if isinstance(cached, str) else hf_hub_download(model, name, revision=revision))
        file.stat()
    except Exception as error:  # the hub's own errors, and those of whichever HTTP library it uses
        raise UserError(
            f"the pretrained model {model} is not at hand ({str(error).splitlines()[0]}). Either put "
            f"{_CONFIG} and {_WEIGHTS} from huggingface.co/facebook/dinov2-small in a folder, and name it with "
            "`--config vision_model=FOLDER` (`--model FOLDER` for `shapeseek index`, `query` and `serve`; `--set "
            "model=FOLDER` for `describe`), or choose a method "
            "that needs no model, such as MR-SPRH-K."
        ) from error
    return file


def _checked_layers(model: str, file: Path) -> int:
    """The number of layers that the model's configuration gives, if it is that of a plain DINOv2."""
    try:
        config = dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise UserError(f"the {_CONFIG} of the pretrained model {model} cannot be read ({error})") from error
    architecture = config.get("model_type") or config.get("architecture") or config.get("architectures")
    if architecture != "dinov2":
        raise _other_model(model, f"has the architecture {architecture}" if architecture else "names no architecture")
    activation = "SwiGLU" if config.get("use_swiglu_ffn") else config.get("hidden_act", "gelu")
    if activation != "gelu":
        raise _other_model(model, f"is a DINOv2 with {activation} layers")
    for name in _SETTINGS:
        if not isinstance(config.get(name), int | float):
            raise _other_model(model, f"has no {name} in its {_CONFIG}")
    return int(config["num_hidden_layers"])


def _check_weights(model: str, file: Path, layers: int) -> None:
    """Only the names of the tensors are read."""
    try:
        with safe_open(file, "numpy") as weights:
            names = set(weights.keys())
    except (OSError, SafetensorError) as error:
        raise UserError(f"the {_WEIGHTS} of the pretrained model {model} cannot be read ({error})") from error
    if "embeddings.register_tokens" in names:
        raise _other_model(model, "has the weights of dinov2_with_registers")
    needed = ["embeddings.cls_token", "embeddings.position_embeddings", "layernorm.weight"]
    for name in needed + [f"encoder.layer.{layer}.{tensor}" for layer in range(layers) for tensor in _LAYER_TENSORS]:
        if name not in names:
            example = f", such as {min(names)}" if names else ""
            raise _other_model(model, f"has no tensor {name}, but those of another architecture{example}")


def _other_model(model: str, fault: str) -> UserError:
    return UserError(
        f"the pretrained model {model} {fault}. Only a plain DINOv2 will do, such as facebook/dinov2-small"
    )


def prepare(*, model: str, revision: str, **_: object) -> dict[str, str]:
    """Fetch the model before any worker needs it, and identify its weights."""
    weights = model_folder(model, revision) / _WEIGHTS
    return {"weights_sha256": _sha256(weights, file_state(weights, change_time=True))}


@cache
def _sha256(path: Path, state: str) -> str:
    """`state` belongs to the cache's key, so the file is hashed again only after it has changed."""
    return file_sha256(path)
