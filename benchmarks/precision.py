"""CPU seconds of the vision model on one shape's 24 views, in each number format, on one thread.

To stand in for a processor without bfloat16, set ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2.
"""

import time

import torch

from shapeseek.descriptors.dinov2 import VisionModel
from shapeseek.descriptors.pretrained import model_folder
from shapeseek.descriptors.table import DESCRIPTORS


def main() -> None:
    torch.set_num_threads(1)
    settings = DESCRIPTORS["views"].settings
    folder, pixels = model_folder(str(settings["model"]), str(settings["revision"])), int(settings["pixels"])
    batches = torch.rand(4, 6, pixels, pixels)
    for dtype in (torch.float32, torch.bfloat16):
        model = VisionModel(folder, pixels, dtype)
        model(batches[0])
        start = time.process_time()
        for batch in batches:
            model(batch)
        print(f"{dtype}: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
