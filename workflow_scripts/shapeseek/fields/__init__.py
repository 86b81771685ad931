"""Shapes on regular grids: distance fields, voxels and silhouettes."""
