"""DINOv2 (Oquab et al. 2023) for grey images of one size, run directly from its published weights.

The transformers library is not used, because importing it would cost each worker several seconds. A test checks that
both give the same results.
"""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's


class VisionModel:
    """DINOv2's vision transformer, for inference on square images with `pixels` on a side.

    `folder` holds the published `config.json` and `model.safetensors`. The layers' matrix products run in `dtype`.
    """

    def __init__(self, folder: Path, pixels: int, dtype: torch.dtype, device: torch.device | str = "cpu") -> None:
        config = json.loads((folder / "config.json").read_bytes())
        weights = {name: tensor.to(device) for name, tensor in load_file(folder / "model.safetensors").items()}
        mean, deviation = torch.tensor([_MEAN, _DEVIATION], device=device)
        self._heads, self._patch, self._epsilon = (
            config[key] for key in ("num_attention_heads", "patch_size", "layer_norm_eps")
        )
        self._dtype = dtype

        # A grey image has the same value in all three channels, so normalising the channels and summing over them can
        # be folded into the weights of the first layer.
        kernel = weights["embeddings.patch_embeddings.projection.weight"] / deviation[:, None, None]
        bias = weights["embeddings.patch_embeddings.projection.bias"] - kernel.sum(dim=(2, 3)) @ mean
        self._kernel = kernel.sum(dim=1).flatten(1)
        places = weights["embeddings.position_embeddings"][0]
        side = round((len(places) - 1) ** 0.5)
        grid = functional.interpolate(places[1:].T.reshape(1, -1, side, side), pixels // self._patch, mode="bicubic")
        self._patch_offsets = grid.flatten(2)[0].T + bias
        self._class_token = weights["embeddings.cls_token"] + places[0]
        self._layers = [self._folded(weights, f"encoder.layer.{n}.") for n in range(config["num_hidden_layers"])]
        self._last_norm = weights["layernorm.weight"], weights["layernorm.bias"]

    @torch.inference_mode()
    def __call__(self, images: Tensor) -> Tensor:
        """float32 (views, 1 + patches, width) from (views, pixels, pixels) in [0, 1]. The class token comes first."""
        patches = images.unfold(1, self._patch, self._patch)
        patches = patches.unfold(2, self._patch, self._patch).flatten(3).flatten(1, 2)
        tokens = patches @ self._kernel.T + self._patch_offsets
        tokens = torch.cat([self._class_token.expand(len(tokens), -1, -1), tokens], dim=1)
        for attend, mix, widen, narrow in self._layers:
            heads = functional.linear(self._normalised(tokens), *attend).unflatten(2, (3, self._heads, -1))
            attended = functional.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4))
            tokens += functional.linear(attended.transpose(1, 2).flatten(2), *mix)
            tokens += functional.linear(functional.gelu(functional.linear(self._normalised(tokens), *widen)), *narrow)
        return functional.layer_norm(tokens, tokens.shape[-1:], *self._last_norm, self._epsilon)

    def _normalised(self, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, tokens.shape[-1:], eps=self._epsilon).to(self._dtype)

    def _folded(self, weights: dict[str, Tensor], prefix: str) -> list[tuple[Tensor, Tensor]]:
        """A layer's four linear maps, with the scales of its norms and residuals multiplied in."""

        def pair(*names: str) -> tuple[Tensor, Tensor]:
            weight, bias = (
                torch.cat([weights[f"{prefix}{name}.{kind}"] for name in names]) for kind in ("weight", "bias")
            )
            return weight, bias

        def after(norm: str, *names: str) -> tuple[Tensor, Tensor]:
            (gain, shift), (weight, bias) = pair(norm), pair(*names)
            return weight * gain, bias + weight @ shift

        def before(scale: str, name: str) -> tuple[Tensor, Tensor]:
            gain, (weight, bias) = weights[f"{prefix}{scale}.lambda1"], pair(name)
            return weight * gain[:, None], bias * gain

        maps = [
            after("norm1", *(f"attention.attention.{name}" for name in ("query", "key", "value"))),
            before("layer_scale1", "attention.output.dense"),
            after("norm2", "mlp.fc1"),
            before("layer_scale2", "mlp.fc2"),
        ]
        return [(weight.to(self._dtype), bias.to(self._dtype)) for weight, bias in maps]
