"""From a descriptor to a short code."""
