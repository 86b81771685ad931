"""The number format in which networks run fastest."""

import torch


def fastest_dtype(device: torch.device | None = None) -> torch.dtype:
    """bfloat16 only where there are instructions for it: emulated, it is far slower than float32."""
    if device is not None and device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if is_native else torch.float32
