"""The file types that hold shapes. Listing a folder needs these, but none of the parsers."""

SUFFIXES = (".off", ".obj", ".stl", ".ply", ".gltf", ".glb", ".3mf")
