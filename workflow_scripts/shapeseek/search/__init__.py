"""Distances between codes, nearest neighbours and re-ranking."""
