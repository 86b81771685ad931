"""The cases of benchmarks/speed.py. Each side of each runs in a process of its own, for its peak memory."""
