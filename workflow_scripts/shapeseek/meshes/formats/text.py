"""A compiled scanner for the text formats: lines of numbers, some led by a keyword."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.core.errors import ShapeError

_POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(309)])
_KEYWORD_BYTES = 7
_LF, _CR, _SPACE, _HASH, _PLUS, _MINUS, _DOT, _SLASH, _ZERO, _NINE, _BACKSLASH, _E = b"\n\r #+-./09\\e"
_LOWER_CASE_BIT = 32
MISSING = r"[-+]?(?:nan(?:\(\w+\))?|inf(?:inity)?|na|1\.#(?:[qs]nan|ind|inf)\d*)"  # in any letter case
_MISSING_WORD = re.compile(rf"(?<!\S){MISSING}(?!\S)".encode(), re.IGNORECASE)


@dataclass(frozen=True)
class Lines:
    """The scanned lines of a text file, without those that hold only blanks and comments.

    Line i starts at byte `offsets[i]` of `data`, and its words are `values[starts[i]:starts[i + 1]]`, with NaN for a
    word that is not a number. A number ends at a slash, as in OBJ's `7/2/5`. `keywords[i]` packs the first seven bytes
    of the line's keyword into an integer. In the methods, `rows` is an array of such indices i.
    """

    data: bytes
    values: Array
    starts: Array
    offsets: Array
    keywords: Array

    def __len__(self) -> int:
        return len(self.offsets)

    def led_by(self, keyword: bytes) -> Array:
        """The indices of the lines whose first word is `keyword` in any letter case. Give the keyword in lower case."""
        return np.flatnonzero(self.keywords == int.from_bytes(keyword[:_KEYWORD_BYTES], "big"))

    def widths(self, rows: Array) -> Array:
        """(len(rows),): the number of words on each of these lines."""
        return self.starts[rows + 1] - self.starts[rows]

    def points(self, rows: Array, skip: int = 0) -> Array:
        """(len(rows), 3): the three numbers after the first `skip` words of each line."""
        self.refuse(rows, self.widths(rows) < skip + 3, "a vertex has fewer than three coordinates")
        points = self.values[self.starts[rows, None] + np.arange(skip, skip + 3)]
        if not np.isfinite(points).all():
            self.refuse(rows, np.isfinite(points).sum(axis=1) < 3, "a coordinate is not finite, or not a number")
        return points

    def measured_points(self, columns: Sequence[int]) -> Array:
        """(lines, 3): the numbers in three columns of every line. Unlike in `points`, they may be infinite."""
        rows = np.arange(len(self))
        self.refuse(rows, self.widths(rows) <= max(columns), "a point has fewer than three coordinates")
        points = self.values[self.starts[:-1, None] + np.array(columns, np.int64)]
        if np.isnan(points).any():
            self.refuse(rows, np.isnan(points).sum(axis=1) > 0, "a coordinate is not a number")
        return points

    def refuse(self, rows: Array, faulty: Array, cause: str) -> None:
        """Raise `ShapeError` if the mask `faulty` marks any of `rows`. The message quotes the first such line."""
        if faulty.any():
            offset = self.offsets[rows[faulty.argmax()]]
            number = 1 + max(self.data.count(b"\n", 0, offset), self.data.count(b"\r", 0, offset))
            text = self.data[offset : offset + 60].splitlines()[0].decode(errors="replace")
            raise ShapeError(f"{cause} (line {number}: {text!r})")


def text_start(data: bytes) -> int:
    """The offset at which the text begins: after the UTF-8 byte-order mark if there is one, and else 0."""
    return len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0


def scan(data: bytes, start: int) -> Lines:
    """Split the text from byte `start` on into lines of numbers.

    A `#` starts a comment, and a backslash at the end of a line joins the next line to it.
    """
    text = np.frombuffer(data, np.uint8)
    return Lines(data, *_scan(text, start, _POWERS_OF_TEN))


def scan_with_gaps(data: bytes, start: int) -> Lines:
    """Like `scan`, but NaN and the other spellings of a missing value become infinite, unlike words that are damage."""
    lines = scan(data, start)
    if np.isnan(lines.values).any():
        marked, count = _MISSING_WORD.subn(b"1e999", data[start:])
        if count:
            return scan(data[:start] + marked, start)
    return lines


@kernel
def _capacity(text: Array) -> tuple[int, int]:
    words = lines = 1
    for i in range(1, len(text)):
        words += (text[i] > _SPACE) & (text[i - 1] <= _SPACE)
        lines += ((text[i - 1] == _LF) | (text[i - 1] == _CR)) & (text[i] != _LF)
    return words, lines


@kernel
def _scan(text: Array, start: int, powers: Array) -> tuple[Array, Array, Array, Array]:
    most_words, most_lines = _capacity(text[start:])
    values = np.empty(most_words)
    starts = np.empty(most_lines + 1, np.int64)
    offsets = np.empty(most_lines, np.int64)
    keywords = np.empty(most_lines, np.int64)
    words = lines = 0
    in_line = False
    i, end = start, len(text)
    while i < end:
        byte = text[i]
        if byte <= _SPACE:
            in_line &= byte != _LF and byte != _CR
            i += 1
            continue
        if byte == _HASH:
            while i < end and text[i] != _LF and text[i] != _CR:
                i += 1
            continue
        if byte == _BACKSLASH and i + 1 < end and (text[i + 1] == _LF or text[i + 1] == _CR):
            i += 3 if i + 2 < end and text[i + 1] == _CR and text[i + 2] == _LF else 2
            continue
        if not in_line:
            keyword, j = 0, i
            while byte > _NINE and j < min(end, i + _KEYWORD_BYTES) and text[j] > _SPACE:
                keyword = keyword * 256 + (text[j] | _LOWER_CASE_BIT)
                j += 1
            starts[lines], offsets[lines], keywords[lines] = words, i, keyword
            lines += 1
            in_line = True

        if byte in (_MINUS, _PLUS):
            i += 1
        mantissa = exponent = digits = 0
        in_fraction = False
        while i < end:
            digit = np.int64(text[i]) - _ZERO
            if 0 <= digit <= 9:
                digits += 1
                if mantissa < 10**17:
                    mantissa = mantissa * 10 + int(digit)
                    exponent -= in_fraction
                else:
                    exponent += not in_fraction
            elif text[i] == _DOT and not in_fraction:
                in_fraction = True
            else:
                break
            i += 1
        if digits and i + 1 < end and text[i] | _LOWER_CASE_BIT == _E:
            sign = -1 if text[i + 1] == _MINUS else 1
            i += 2 if text[i + 1] in (_MINUS, _PLUS) else 1
            power = digits = 0
            while i < end and _ZERO <= text[i] <= _NINE:
                power = min(power * 10 + text[i] - _ZERO, 10**6)
                digits += 1
                i += 1
            exponent += sign * power
        if digits == 0 or (i < end and text[i] > _SPACE and text[i] != _SLASH and text[i] != _HASH):
            value = np.nan
        elif exponent >= 0:
            value = mantissa * powers[exponent] if exponent < len(powers) else np.inf
        else:
            value = mantissa / powers[-exponent] if -exponent < len(powers) else 0.0
        values[words] = -value if byte == _MINUS else value
        words += 1
        # The "#" inside Windows' spelling of NaN, 1.#QNAN, starts no comment.
        if i + 1 < end and text[i] == _HASH and text[i - 1] == _DOT and text[i + 1] > _SPACE:
            values[words - 1] = np.nan
        while i < end and text[i] > _SPACE and text[i] != _HASH:
            i += 1
    starts[lines] = words
    return values[:words], starts[: lines + 1], offsets[:lines], keywords[:lines]
