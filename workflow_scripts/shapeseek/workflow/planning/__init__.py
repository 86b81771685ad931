"""Deciding what each job does and needs. Nothing here loads a numerical library, so planning is quick."""
