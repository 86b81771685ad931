"""Self-contained pages of thumbnails. They have no script, and all of a user's text is escaped."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from shapeseek.core.errors import FileError
from shapeseek.core.messages import counted, printable
from shapeseek.index.answers import Answer
from shapeseek.index.searching import Index
from shapeseek.storage.atomic import write_text

if TYPE_CHECKING:
    from shapeseek.duplicates.finding import Group

STATIC = Path(__file__).parent / "static"
_MOST_PICTURES = 24  # of one group of duplicates


def check_page_place(path: Path) -> None:
    """Refuse to write over anything but a page: someone who forgets its name types `--html part.stl`."""
    if path.is_dir() or (path.exists() and path.suffix.lower() not in (".html", ".htm")):
        raise FileError(path, "it exists and is not a web page, so it is left as it is")


def write_query_page(path: Path, index: Index, answers: Sequence[Answer]) -> None:
    """Write a page that shows each query beside its matches."""
    sections = []
    for answer in answers:
        query = _card(answer.picture, Path(answer.query).name, "query", "query", str(answer.size))
        cards = [] if answer.error else [query]
        for item, picture in zip(answer.matches, index.pictures(item.id for item in answer.matches), strict=True):
            notes = [str(item.size), *filter(None, [item.label]), *(f"= {copy}" for copy in item.copies)]
            cards.append(_card(picture, item.path, item.closeness, f"{item.closeness} · {item.distance:.3g}", *notes))
        remark = answer.error or ("Nothing in the index is close." if answer.nothing_close else "")
        sections.append(_section(answer.query, remark, cards))
    _write(path, "Similar shapes", f"{counted(len(index), 'shape')}, searched by {index.method}", sections)


def write_duplicates_page(path: Path, groups: Sequence["Group"]) -> None:
    """Write a page that shows the members of each group."""
    sections = []
    for number, group in enumerate(groups, 1):
        cards, first = [], _picture(group.members[0].file)
        for at, item in enumerate(group.members):
            is_first = item.relation in ("representative", "identical file")
            picture = None if at >= _MOST_PICTURES else first if is_first else _picture(item.file)
            grade = "query" if at == 0 else "same" if is_first or item.relation == "same shape" else "fair"
            cards.append(_card(picture, item.path, grade, item.account, str(item.size)))
        sections.append(_section(f"Group {number}: {counted(len(cards), 'file')}", "", cards))
    _write(path, "Duplicates", counted(len(groups), "group"), sections)


def _picture(file: Path) -> bytes | None:
    from shapeseek.geometry.thumbnail import thumbnail
    from shapeseek.meshes.reading import read_shape

    try:
        return thumbnail(read_shape(file), "z")
    except FileError:
        return None


def _text(text: str) -> str:
    return escape(printable(text))


def _card(picture: bytes | None, name: str, grade: str, badge: str, *notes: str) -> str:
    image = f'<img alt="" src="data:image/png;base64,{base64.b64encode(picture).decode()}">' if picture else ""
    title = _text(name).replace("/", "/<wbr>")
    lines = "".join(f"<small>{_text(note)}</small>" for note in notes)
    return f'<div class="card">{image}<span class="badge {grade}">{_text(badge)}</span><b>{title}</b>{lines}</div>'


def _section(title: str, remark: str, cards: Sequence[str]) -> str:
    notice = f'<p class="notice">{_text(remark)}</p>' if remark else ""
    return f'<section><h2>{_text(title)}</h2>{notice}<div class="cards">{"".join(cards)}</div></section>\n'


def _write(path: Path, title: str, subtitle: str, sections: Sequence[str]) -> None:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    write_text(
        path,
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width"><title>{title}</title>'
        f"<style>{(STATIC / 'cards.css').read_text('utf-8')}</style>"
        f'<body class="report"><h1>{title}</h1><p>{_text(subtitle)}</p>\n{"".join(sections)}</body></html>\n',
    )
