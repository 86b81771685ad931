"""The cosine distances up to which a match is close, and fair, for each descriptor that can be a yardstick."""

SHELLS = "shells"
# The first that a method has is its yardstick. benchmarks/closeness.py measures these limits on training shapes.
GRADES = {
    "views": (0.02, 0.04),
    "upright-views": (0.02, 0.04),
    "four-views": (0.02, 0.04),
    "heat": (1e-4, 1e-3),
    "shapedna": (1e-4, 1e-3),
    SHELLS: (0.02, 0.04),
}
