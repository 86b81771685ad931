"""Describing a shape by what a pretrained vision model sees in rendered views of it."""
