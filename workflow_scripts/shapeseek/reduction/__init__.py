"""Dimension reduction, attraction and repulsion, and maps that place new shapes in an embedding."""
