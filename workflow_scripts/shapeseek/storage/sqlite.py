"""Addresses of SQLite files."""

import os
from pathlib import PurePath
from urllib.parse import quote


def sqlite_address(path: PurePath, options: str) -> str:
    """The `file:` address of an absolute path, with SQLite's `options`, such as "immutable=1".

    `Path.as_uri` makes the server of a Windows network path the address's host, and SQLite refuses any host. So we
    leave the host empty, and keep the server in the path: file:////server/share/name.
    """
    text = path.as_posix()
    if path.drive.startswith("\\\\?\\"):  # the prefix of a long path, which `resolve` may add
        text = f"//{text[8:]}" if text[4:8].upper() == "UNC/" else text[4:]
    return f"file://{'/' * (not text.startswith('/'))}{quote(os.fsencode(text), safe='/:')}?{options}"
