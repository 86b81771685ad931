"""Telling a decimal comma from a comma between thousands, by the numbers that can be read in only one way."""

import re

from shapeseek.core.errors import ShapeError

_COMMENT = re.compile(rb"(?<!\.)#[^\r\n]*")
_WITH_COMMA = re.compile(rb"\d+,\d+")
_THOUSANDS_COMMA, _THOUSANDS_POINT = (re.compile(mark + rb"(?=\d{3}(?!\d))") for mark in (b",", rb"\."))
_WITHOUT_COMMA = re.compile(rb"(?<![\d,])\d+(?![\d,])")


def _proof_of(mark: str, other: str) -> re.Pattern[bytes]:
    """The pattern of a word whose decimal mark must be `mark`, because that cannot stand between thousands there."""
    forms = (
        rf"(?:0|\d{{4,}})?{mark}\d+",
        rf"\d+{mark}(?:\d{{1,2}}|\d{{4,}}|\d+[eE][-+]?\d+)",
        rf"\d{{1,3}}(?:{other}\d{{3}})+{mark}\d+",
        rf"\d{{1,3}}(?:{other}\d{{3}}){{2,}}",
    )
    return re.compile(rf"(?<![^\s;])[-+]?(?:{'|'.join(forms)})(?:[eE][-+]?\d+)?(?![^\s;])".encode())


_DECIMAL_COMMA, _DECIMAL_POINT = _proof_of(",", r"\."), _proof_of(r"\.", ",")


def with_decimal_points(text: bytes, separator: str) -> bytes:
    """The text with a point as the decimal mark of each number, and with no mark between thousands.

    Blanks or semicolons must separate its numbers. `separator` is the one that the file itself has. Raises `ShapeError`
    if the numbers contradict each other, or if they leave the meaning of their commas open.
    """
    if b"," not in text:
        return text
    text = _COMMENT.sub(b"", text)
    example = _WITH_COMMA.search(text)
    if example is None:
        return text
    comma = _DECIMAL_COMMA.search(text)
    point = _DECIMAL_POINT.search(text) if b"." in text else None
    if comma and point:
        raise ShapeError(f"it has both decimal commas ({_quoted(comma)}) and decimal points ({_quoted(point)})")
    # Spreadsheets separate by semicolons in just those countries that write a decimal comma.
    if not (comma or point) and (separator != ";" or b"." in text or _WITHOUT_COMMA.search(text)):
        raise ShapeError(
            f"its commas may mark decimals or thousands ({_quoted(example)}); save it with decimal points, and without "
            "marks between thousands"
        )
    return _THOUSANDS_COMMA.sub(b"", text) if point else _THOUSANDS_POINT.sub(b"", text).replace(b",", b".")


def _quoted(number: re.Match[bytes]) -> str:
    line = 1 + max(number.string.count(end, 0, number.start()) for end in (b"\n", b"\r"))
    return f"line {line}: {number[0][:30].decode()}"
