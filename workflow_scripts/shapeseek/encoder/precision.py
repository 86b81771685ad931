"""The number format in which networks run fastest."""

import torch


def fastest_dtype(device: torch.device | None = None) -> torch.dtype:
    """bfloat16 where the device has instructions for it, and else float32, since emulating it is far slower."""
    if device is not None and device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if is_native else torch.float32
