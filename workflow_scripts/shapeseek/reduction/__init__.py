"""Dimension reduction, and maps that place new shapes in an embedding."""
