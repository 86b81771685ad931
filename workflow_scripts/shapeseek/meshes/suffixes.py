"""The suffixes of shape files. They are kept apart from the parsers, so that listing a folder imports none of those."""

from importlib.util import find_spec

# The files that count as shapes in a benchmark's data set. These are fewer than can be read, because a data set often
# keeps features as NPY, or a part's STEP file beside its mesh, and neither should be scored as one more shape.
DATASET_SUFFIXES = (".off", ".obj", ".stl", ".ply", ".gltf", ".glb", ".3mf")
CAD_SUFFIXES = (".step", ".stp", ".iges", ".igs")
ARCHIVE_SUFFIXES = (".zip", ".stpz")
CLOUD_SUFFIXES = (".xyz", ".npy", ".pcd", ".las", ".laz")
ASSIMP_SUFFIXES = (".dae", ".fbx")
VRML_SUFFIXES = (".wrl", ".vrml", ".wrz")
MESHLAB_SUFFIXES = (".3ds", *VRML_SUFFIXES, ".x3d", ".e57")
# All that can be read, if every extra is installed.
SUFFIXES = (*DATASET_SUFFIXES, *CLOUD_SUFFIXES, *CAD_SUFFIXES, *ASSIMP_SUFFIXES, *MESHLAB_SUFFIXES, *ARCHIVE_SUFFIXES)

# For the formats that need an extra: the module that must be there, and what to say if it is not.
_EXTRAS = {
    (*CAD_SUFFIXES, ".stpz"): ("OCP", "STEP and IGES need shapeseek's extra `cad`: pip install cadquery-ocp-novtk"),
    ASSIMP_SUFFIXES: ("assimp_py", "DAE and FBX need shapeseek's extra `assimp`: pip install assimp-py"),
    MESHLAB_SUFFIXES: (
        "pymeshlab",
        "3DS, VRML, X3D and E57 need shapeseek's extra `meshlab`, which is under the GPL: pip install pymeshlab",
    ),
}

_TO_EXPORT = {
    "STEP or STL": ".sldprt .sldasm .ipt .iam .catpart .catproduct .prt .par .f3d .fcstd .x_t .x_b .sat .3dm .jt "
    ".brep .scad .skp .amf",
    "OBJ or GLB": ".blend .max .c4d .x3dv .x3db .usd .usda .usdc .usdz .vtk .vtp",
    "PLY or XYZ": ".pts .ptx",
}
_EXPORT_AS = {suffix: formats for formats, suffixes in _TO_EXPORT.items() for suffix in suffixes.split()}
FOREIGN_SUFFIXES = tuple(_EXPORT_AS)  # 3D formats that cannot be read, and must be exported as another one


def suffix_of(name: str) -> str:
    """A file name's suffix in lower case, with its dot, or "" if it has none."""
    _, dot, suffix = name.rpartition(".")
    return (dot + suffix).lower() if dot else ""


def why_unreadable(suffix: str) -> str:
    """Why this installation cannot read files with this lower-case suffix, or "" if it can."""
    if suffix in _EXPORT_AS:
        return f"not a supported format; export it as {_EXPORT_AS[suffix]}"
    if suffix not in SUFFIXES:
        return f"not a supported format ({', '.join(SUFFIXES)})"
    for suffixes, (module, advice) in _EXTRAS.items():
        if suffix in suffixes and find_spec(module) is None:
            return advice
    return ""
