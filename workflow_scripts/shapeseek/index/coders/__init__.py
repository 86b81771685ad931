"""The kinds of method in an index. Each is a module with `fit` and `encode`, which call the workflow's own stages."""
