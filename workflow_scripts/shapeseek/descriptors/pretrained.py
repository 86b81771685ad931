"""Finding the pretrained model: in a local folder, in Hugging Face's cache, or else by download."""

import hashlib
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from shapeseek.core.errors import UserError

_FILES = ("config.json", "model.safetensors")


def model_folder(model: str, revision: str) -> Path:
    """`model` is a folder or a name on Hugging Face. A cached copy is used without touching the network."""
    folder = Path(model).expanduser()
    try:
        if not folder.is_dir():
            for name in _FILES:
                cached = try_to_load_from_cache(model, name, revision=revision)
                folder = Path(
                    cached if isinstance(cached, str) else hf_hub_download(model, name, revision=revision)
                ).parent
        for name in _FILES:
            (folder / name).stat()
    except Exception as error:  # the hub's own errors, and those of whichever HTTP library it uses
        raise UserError(
            f"the pretrained model {model} is not at hand ({str(error).splitlines()[0]}). Either put "
            f"{' and '.join(_FILES)} from huggingface.co/facebook/dinov2-small in a folder, and name it with "
            "`--config vision_model=FOLDER` (`--model FOLDER` for `shapeseek index`, `query` and `serve`; `--set "
            "model=FOLDER` for `describe`), or choose a method "
            "that needs no model, such as MR-SPRH-K."
        ) from error
    return folder


def prepare(*, model: str, revision: str, **_: Any) -> dict[str, str]:
    """Fetch the model before any worker needs it, and identify its weights."""
    with (model_folder(model, revision) / _FILES[1]).open("rb") as file:
        return {"weights_sha256": hashlib.file_digest(file, "sha256").hexdigest()}
