"""Find similar 3D shapes."""

__version__ = "0.1.0"
