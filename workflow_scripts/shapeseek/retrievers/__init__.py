"""The interface of every retrieval method, and one implementation of it for each family of methods."""
