"""The functions that rules run. Each reads its input files, calls the library, and writes its output files."""
