"""What differs between two shapes: aligning revisions, and measuring each region that changed."""
