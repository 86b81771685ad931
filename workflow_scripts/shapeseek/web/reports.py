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
    from shapeseek.duplicates.results import Group, Member, NearMiss

STATIC = Path(__file__).parent / "static"
_MOST_PICTURES = 24  # of one group of duplicates
_MOST_NEAR_MISSES = 100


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
            notes += [f"in {use}" for use in item.used_in]
            cards.append(_card(picture, item.title, item.closeness, f"{item.verdict} · {item.distance:.3g}", *notes))
        remark = answer.error or ("Nothing in the index is close." if answer.nothing_close else "")
        if answer.unverified:
            remark += f" Not verified against {', '.join(answer.unverified[:3])}: the files are out of reach."
        sections.append(_section(answer.query, remark, cards))
    _write(path, "Similar shapes", f"{counted(len(index), 'shape')}, searched by {index.method}", sections)


def write_duplicates_page(path: Path, groups: Sequence["Group"], misses: Sequence["NearMiss"] = ()) -> None:
    """Write a page that shows the members of each group, then the near misses, and then what its words mean."""
    from shapeseek.duplicates.results import IDENTICAL, KEEP, REDUNDANT
    from shapeseek.duplicates.wording import NEAR_MISSES, glossary

    sections = []
    for number, group in enumerate(groups, 1):
        cards, first = [], _picture(group.members[0])
        for at, item in enumerate(group.members):
            picture = (
                None if at >= _MOST_PICTURES else first if at == 0 or item.relation == IDENTICAL else _picture(item)
            )
            grade = {KEEP: "query", REDUNDANT: "same", None: "weak"}[item.advice]
            notes = [item.account] * bool(item.advice)
            cards.append(_card(picture, item.place, grade, item.advice or item.account, *notes, str(item.size)))
        advice = f"Keep {group.keep}: {group.why}." if group.keep else f"There is nothing to delete: {group.why}."
        sections.append(_section(f"Group {number}", "", cards, advice))
    if misses:
        shown = f" These are the nearest {_MOST_NEAR_MISSES}." * (len(misses) > _MOST_NEAR_MISSES)
        sections.append(f"<h1>Near misses</h1><p>{html_text(NEAR_MISSES + shown)}</p>\n")
    for number, miss in enumerate(misses[:_MOST_NEAR_MISSES], 1):
        cards = [_card(_picture(item), item.place, "fair", "near miss", str(item.size)) for item in miss.members]
        sections.append(_section(f"Near miss {number}", "", cards, f"What differs: {', '.join(miss.differences)}."))
    if words := glossary(groups):
        lines = "".join(f"<p><b>{html_text(word)}</b>: {html_text(meaning)}</p>" for word, meaning in words.items())
        sections.append(f"<section><h2>What the words mean</h2>{lines}</section>\n")
    near = f"{len(misses):,} near miss{'es' * (len(misses) != 1)}"
    _write(path, "Duplicates", f"{counted(len(groups), 'group')} and {near}. No file was changed.", sections)


def _picture(member: "Member") -> bytes | None:
    from shapeseek.geometry.thumbnail import thumbnail

    try:
        return thumbnail(member.shape(), "z") if member.shape else None
    except FileError:
        return None


def html_text(text: str) -> str:
    """Any text, such as a file's name, in a form that stays text within a page."""
    return escape(printable(text))


def _card(picture: bytes | None, name: str, grade: str, badge: str, *notes: str) -> str:
    image = f'<img alt="" src="data:image/png;base64,{base64.b64encode(picture).decode()}">' if picture else ""
    title = html_text(name).replace("/", "/<wbr>")
    lines = "".join(f"<small>{html_text(note)}</small>" for note in notes)
    return f'<div class="card">{image}<span class="badge {grade}">{html_text(badge)}</span><b>{title}</b>{lines}</div>'


def _section(title: str, remark: str, cards: Sequence[str], lead: str = "") -> str:
    notice = f'<p class="notice">{html_text(remark)}</p>' if remark else f"<p>{html_text(lead)}</p>" if lead else ""
    return f'<section><h2>{html_text(title)}</h2>{notice}<div class="cards">{"".join(cards)}</div></section>\n'


def _write(path: Path, title: str, subtitle: str, sections: Sequence[str]) -> None:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    write_text(
        path,
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width"><title>{title}</title>'
        f"<style>{(STATIC / 'cards.css').read_text('utf-8')}</style>"
        f'<body class="report"><h1>{title}</h1><p>{html_text(subtitle)}</p>\n{"".join(sections)}</body></html>\n',
    )
