"""One parser for each file format. Each returns vertices and triangles as the file gives them."""
