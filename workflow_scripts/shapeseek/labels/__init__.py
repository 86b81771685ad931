"""From an embedding to the targets of the network."""
