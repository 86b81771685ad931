"""Aligning two shapes, and deciding how they relate."""
