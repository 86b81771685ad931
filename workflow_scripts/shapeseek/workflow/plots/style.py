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


def save_figure(paths: list[Path], draw: Callable[[], Figure]) -> None:
    """Draw a figure in the shared style, and write it to each path in the format of its suffix."""
    with mpl.rc_context(_SETTINGS):
        figure = draw()
        for path in paths:
            with replacing(path) as temporary:
                figure.savefig(temporary, dpi=250)


def series_style(number: int) -> dict[str, Any]:
    """Matplotlib's keywords for a colour and a marker that differ from those of the 63 numbers around this one."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number // len(COLOURS) % len(MARKERS)]}
