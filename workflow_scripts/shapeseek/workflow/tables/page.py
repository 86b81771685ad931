"""One self-contained page of tables, figures and their captions."""

import base64
from html import escape
from pathlib import Path

import pandas as pd
from PIL import Image

from shapeseek.storage.atomic import write_text
from shapeseek.workflow.table_rows import PageSection

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 80rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
section { margin: 2.5rem 0 } div { overflow-x: auto } img { max-width: 100% } p { max-width: 50rem }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; white-space: nowrap; text-align: left } th { border-bottom: 1px solid #222 }
small { color: #555 } summary { cursor: pointer; margin: 1rem 0 }
tbody tr:nth-child(even) { background: #f2f2f2 }
"""
_WORDY = ("settings", "departures", "note")


def write_page(page: Path, items: list[PageSection]) -> None:
    """The rule `page`."""
    write_html(page, "shapeseek: the results of both papers", [*map(section_of, items)])


def write_html(page: Path, title: str, sections: list[str]) -> None:
    """Write a page of these sections, which are HTML."""
    head = f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
    write_text(page, f"{head}<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n{''.join(sections)}</html>\n")


def section(title: str, caption: str, content: str) -> str:
    """The HTML of one section. Only `content` is HTML already."""
    return f"<section><h2>{escape(title)}</h2><p>{escape(caption)}</p><div>{content}</div></section>\n"


def section_of(item: PageSection) -> str:
    """The HTML of a section that shows a table or a picture."""
    return section(item.title, item.caption, _content(item))


def _content(item: PageSection) -> str:
    if item.path.suffix == ".png":
        picture = base64.b64encode(item.path.read_bytes()).decode()
        with Image.open(item.path) as image:
            width = image.width // 2  # so that the text of all figures has one size
        return f'<img alt="{escape(item.title)}" width="{width}" src="data:image/png;base64,{picture}">'
    frame = pd.read_csv(item.path, dtype=str).dropna(axis=1, how="all").fillna("")
    return frame[sorted(frame.columns, key=lambda name: name in _WORDY)].to_html(index=False, border=0)
