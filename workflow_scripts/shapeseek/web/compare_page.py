"""The self-contained page of a comparison: both parts in 3D, with what changed in colour."""

import base64
import hashlib
import json
import re
from pathlib import Path
from string import Template

from shapeseek.comparison.changes.results import Comparison
from shapeseek.comparison.changes.wording import REGION_HEADINGS, amount, facts, motion, region_cells
from shapeseek.storage.atomic import write_text
from shapeseek.web.compare_scene import scene_of
from shapeseek.web.reports import STATIC, html_text

_SCRIPTS = ("camera.js", "view.js", "compare.js")  # each after those that it imports
_STYLES = ("cards.css", "compare.css")


def write_compare_page(path: Path, found: Comparison, names: tuple[str, str]) -> None:
    """Write the page of a comparison of the files with these two names. It loads nothing from anywhere."""
    script = re.sub(r"^import .*\n", "", _joined(_SCRIPTS), flags=re.MULTILINE)
    rows = [
        *([letter, f"{name} ({size})"] for letter, name, size in zip("AB", names, found.sizes, strict=True)),
        *facts(found)[1:],
        ["To lay B over A", motion(found)],
    ]
    short = [Path(name).name for name in names]
    a, b = names if short[0] == short[1] else short
    page = Template(_joined(("compare.html",))).substitute(
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=_joined(_STYLES),
        a=html_text(a),
        b=html_text(b),
        relation=html_text(facts(found)[0][1]),
        legend=_legend(found),
        facts="".join(f"<tr><th>{name}</th><td>{html_text(value)}</td></tr>" for name, value in rows),
        regions=_regions(found),
        scene=json.dumps(scene_of(found)),
        script=script,
    )
    write_text(path, page)


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((STATIC / name).read_text("utf-8") for name in names)


def _legend(found: Comparison) -> str:
    """A colour scale for what only A has and one for what only B has, as far as the regions use them."""
    kinds = {region.kind for region in found.regions}
    scales = [("a", "Removed material")] * ("removed" in kinds) + [("b", "Added material")] * ("added" in kinds)
    if "changed" in kinds:
        scales = [("a", "Surface only in A"), ("b", "Surface only in B")]
    ends = "".join(f"<small>{amount(share * found.max_deviation, found.units)}</small>" for share in (0, 0.5, 1))
    return "".join(
        f'<div>{name}, by deviation<i class="side-{side}"></i><span>{ends}</span></div>' for side, name in scales
    )


def _regions(found: Comparison) -> str:
    if not found.regions:
        return ""
    headings = "".join(f"<th>{heading}</th>" for heading in REGION_HEADINGS)
    rows = "".join(
        f'<tr><td><button aria-label="Show region {number}">{number}</button></td><td class="{kind}">{kind}</td>'
        + "".join(f"<td>{cell}</td>" for cell in cells)
        + "</tr>"
        for number, kind, *cells in region_cells(found)
    )
    table = f'<table id="regions"><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>'
    return f"<h2>Changed regions</h2><p>Choose one to see it closely.</p>{table}"
