"""`labelled-2d`: a classifier, and a placement of its predictions in the plane."""
