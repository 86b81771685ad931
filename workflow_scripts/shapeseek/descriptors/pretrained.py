"""Finding the pretrained model: in a local folder, in Hugging Face's cache, or else by download."""

from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from shapeseek.core.arguments import user_path
from shapeseek.core.errors import UserError
from shapeseek.storage.file_state import file_sha256, file_state

_FILES = ("config.json", "model.safetensors")


def model_folder(model: str, revision: str) -> Path:
    """The folder of `model`, which is a folder itself or a name on Hugging Face. A cached copy needs no network."""
    folder = user_path(model)
    try:
        if not folder.is_dir():
            for name in _FILES:
                cached = try_to_load_from_cache(model, name, revision=revision)
                file = cached if isinstance(cached, str) else hf_hub_download(model, name, revision=revision)
                folder = Path(file).parent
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


def prepare(*, model: str, revision: str, **_: object) -> dict[str, str]:
    """Fetch the model before any worker needs it, and identify its weights."""
    weights = model_folder(model, revision) / _FILES[1]
    return {"weights_sha256": _sha256(weights, file_state(weights, change_time=True))}


@cache
def _sha256(path: Path, state: str) -> str:
    """`state` belongs to the cache's key, so the file is hashed again only after it has changed."""
    return file_sha256(path)
