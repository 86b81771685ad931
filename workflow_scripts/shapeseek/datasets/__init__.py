"""Labelled collections: their layouts, downloads and generated stand-ins."""
