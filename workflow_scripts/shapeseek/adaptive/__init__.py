"""The methods without labels: descriptors joined, whitened and re-ranked on the database that is searched."""
