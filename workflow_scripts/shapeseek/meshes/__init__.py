"""Reading, cleaning and measuring surfaces and point clouds."""
