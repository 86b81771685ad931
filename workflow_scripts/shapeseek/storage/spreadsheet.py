"""Escaping CSV cells, so that a spreadsheet program does not run text as a formula."""

from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: Any) -> Any:
    """The cell, with a leading apostrophe if it is text that a spreadsheet would take for a formula and run."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
