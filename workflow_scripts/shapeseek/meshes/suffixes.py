"""The file types that hold shapes. Listing a folder needs these, but none of the parsers."""

from importlib.util import find_spec

# A data set often keeps features as NPY, or a part's STEP file beside its mesh, and neither is one more shape to score.
DATASET_SUFFIXES = (".off", ".obj", ".stl", ".ply", ".gltf", ".glb", ".3mf")
CAD_SUFFIXES = (".step", ".stp", ".iges", ".igs")
SUFFIXES = (*DATASET_SUFFIXES, ".xyz", ".npy", *CAD_SUFFIXES)

_TO_EXPORT = {
    "STEP or STL": ".sldprt .sldasm .ipt .iam .catpart .catproduct .prt .par .f3d .fcstd .x_t .x_b .sat .3dm .jt "
    ".brep .scad .skp .amf",
    "OBJ or GLB": ".fbx .dae .3ds .blend .max .c4d .wrl .x3d .usd .usda .usdc .usdz .vtk .vtp",
    "PLY or XYZ": ".pcd .las .laz .e57 .pts",
}
_EXPORT_AS = {suffix: formats for formats, suffixes in _TO_EXPORT.items() for suffix in suffixes.split()}
FOREIGN_SUFFIXES = tuple(_EXPORT_AS)


def suffix_of(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return (dot + suffix).lower() if dot else ""


def why_unreadable(suffix: str) -> str:
    """Why files with this lower-case suffix cannot be read here, or nothing if they can."""
    if suffix in _EXPORT_AS:
        return f"not a supported format; export it as {_EXPORT_AS[suffix]}"
    if suffix not in SUFFIXES:
        return f"not a supported format ({', '.join(SUFFIXES)})"
    if suffix in CAD_SUFFIXES and find_spec("cascadio") is None:
        return "STEP and IGES need shapeseek's extra `cad`: pip install cascadio"
    return ""
