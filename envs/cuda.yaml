# For training and view features on a GPU: PyPI's PyTorch for Linux is a CUDA build.
# The package itself is not installed, so that the checkout's code is what runs.
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - faiss-cpu>=1.9
      - fastapi>=0.115
      - filelock>=3.16
      - h5py>=3.11
      - huggingface-hub>=0.30
      - mapbox-earcut>=2
      - matplotlib>=3.9
      - msgspec>=0.19
      - numba>=0.61
      - numpy>=2
      - opentsne>=1.0.2
      - pandas>=2.2
      - pebble>=5.1
      - pillow>=11
      - psutil>=6
      - pydantic>=2.8
      - pykdtree>=1.4
      - pyyaml>=6
      - safetensors>=0.5
      - scikit-image>=0.24
      - scikit-learn>=1.6
      - scipy>=1.15
      - threadpoolctl>=3.5
      - torch>=2.13
      - tqdm>=4.66
      - trimesh>=5.2
      - uvicorn>=0.30
      - cascadio>=0.1.1,<0.2 # the extra `cad`, so that an index holds STEP and IGES files
