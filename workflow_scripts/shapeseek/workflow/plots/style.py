"""The look that all figures share. A figure's function returns a `Figure`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from shapeseek.storage.atomic import replacing

# Okabe and Ito's palette for colour-blind readers, with grey for its yellow, which is too faint on white.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#000000", "#8C8C8C")
MARKERS = ("o", "^", "s", "x", "*", "v", "D", "+")
LINES = ("-", "--", "-.", ":")
PAGE_WIDTH = 7.2  # inches

_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # class names are the user's text
    "pdf.fonttype": 42,
}


def save_figure(paths: list[Path], make: Callable[[], Figure]) -> None:
    """Draw a figure in the shared style, and write it to each path in the format of its suffix."""
    with mpl.rc_context(_SETTINGS):
        figure = make()
        for path in paths:
            with replacing(path) as temporary:
                figure.savefig(temporary, dpi=250)


def shortened(text: str, most: int) -> str:
    """The text, with its middle left out if it has more than `most` letters. Names often differ only at one end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"
