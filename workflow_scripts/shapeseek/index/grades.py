"""The cosine distances up to which a match is close, and fair, for each descriptor that can be a yardstick."""

SHELLS = "shells"
# The first that a method has is its yardstick. The limits come from training shapes, by benchmarks/closeness.py: at
# the first, a stranger's nearest shape is seldom as near, and at the second about half the time. The upright views have
# the limits of `views`, scaled by their median distance to the nearest shape.
GRADES = {
    "views": (0.05, 0.09),
    "upright-views": (0.08, 0.14),
    "four-views": (0.11, 0.19),
    "heat": (1e-4, 3e-4),
    "shapedna": (2.5e-4, 4e-4),
    SHELLS: (0.02, 0.04),
}
