"""Distances between codes, and nearest neighbours."""
