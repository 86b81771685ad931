"""The words of a report on duplicates, and what they mean."""

from collections.abc import Iterable

from shapeseek.comparison.relations import SAME
from shapeseek.duplicates.results import IDENTICAL, KEEP, LINK, PART, REDUNDANT, REPRESENTATIVE, Group
from shapeseek.geometry.measures import Size

NEAR_MISSES = "Near misses are not duplicates: they look alike, but one cannot replace the other."
MEANINGS = {
    REPRESENTATIVE: "the group's first file, to which the others' relations refer",
    IDENTICAL: "the same bytes",
    LINK: "a symbolic link, which takes no space of its own",
    SAME: "the same surface at the same size, in any format, pose or tessellation",
    "scaled": "the same shape at another size",
    "mirrored": "the mirror image, as a left bracket is of a right one",
    "decimated": "a copy whose faces were reduced, so that it has lost detail",
    PART: "the shape is one part within this file, which holds more and is no duplicate",
    KEEP: "the best file of its shape",
    REDUNDANT: "a file to keep holds the same shape; colours, names and print settings are not compared",
}
_SIDES = ("length", "width", "height")
_NOTABLE = 0.002  # a change of area or volume by a smaller share is not mentioned


def glossary(groups: Iterable[Group]) -> dict[str, str]:
    """The meaning of each word that these groups use."""
    members = [member for group in groups for member in group.members]
    used = {word for member in members for word in (*member.relation.split(", "), member.advice)}
    return {word: meaning for word, meaning in MEANINGS.items() if word in used}


def differences(first: Size, second: Size, deviation: float) -> list[str]:
    """What differs between two shapes of these sizes, whose surfaces are up to `deviation` apart.

    A side is mentioned only if it explains much of the deviation, since tessellation alone changes the sides a little.
    """
    unit = " mm" if first.units else ""
    found = [
        f"{name} {_distinct(one, other)}{unit}"
        for name, one, other in zip(_SIDES, first.dimensions, second.dimensions, strict=True)
        if abs(other - one) > deviation / 2
    ] or ["same outer size"]
    for name, before, after in (("volume", first.volume, second.volume), ("area", first.area, second.area)):
        if before and after and abs(after / before - 1) > _NOTABLE:
            found.append(f"{name} {after / before - 1:+.1%}")
            break
    return [*found, f"up to {deviation:.2g}{unit} apart"]


def _distinct(one: float, other: float) -> str:
    digits = next((digits for digits in (4, 5) if f"{one:.{digits}g}" != f"{other:.{digits}g}"), 6)
    return f"{one:.{digits}g} → {other:.{digits}g}"
