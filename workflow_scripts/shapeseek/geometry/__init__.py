"""Computations on one shape: distance fields, voxels, rendering, nearest points and measurements."""
