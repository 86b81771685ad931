#!/usr/bin/env bash
# Runs the demo in the CPU environment, and creates the CUDA one. It needs conda 24.7.1 or later, or micromamba.
source "$(dirname "$0")/common.sh"
if ! command -v conda >/dev/null; then
    micromamba create --yes --quiet --prefix "$work/conda" --channel conda-forge conda
    PATH="$PATH:$work/conda/bin"
fi
cd "$work/clone"

echo "$TORCH" >"$work/constraints.txt"
PIP_CONSTRAINT="$work/constraints.txt" snakemake --cores all --quiet rules progress host --sdm conda
scores results/demo.csv

conda env create --quiet --prefix "$work/cuda" --file envs/cuda.yaml >"$work/cuda.log" 2>&1 || { tail -30 "$work/cuda.log"; exit 1; }
"$work/cuda/bin/python" -c '
import torch
assert torch.version.cuda, "not a CUDA build"
print("PyTorch", torch.__version__, "for CUDA", torch.version.cuda, "sees", torch.cuda.device_count(), "GPUs")'
echo "conda: passed"
