import sqlite3
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from shapeseek.storage.sqlite import sqlite_address


@pytest.mark.parametrize(
    ("path", "address"),
    [
        (PureWindowsPath(r"C:\my parts\a#1.sqlite"), "file:///C:/my%20parts/a%231.sqlite"),
        (PureWindowsPath(r"\\server\share\a.sqlite"), "file:////server/share/a.sqlite"),
        (PureWindowsPath(r"\\?\UNC\server\share\a.sqlite"), "file:////server/share/a.sqlite"),
        (PureWindowsPath(r"\\?\C:\a.sqlite"), "file:///C:/a.sqlite"),
        (PurePosixPath("/é/100%?.sqlite"), "file:///%C3%A9/100%25%3F.sqlite"),
    ],
)
def test_addresses_have_no_host(path, address):
    assert sqlite_address(path, "mode=ro") == f"{address}?mode=ro"


def test_sqlite_takes_our_address_of_a_network_path_and_refuses_pathlibs(tmp_path):
    """Read as a network path, the first folder is the server. POSIX takes two leading slashes as one."""
    with sqlite3.connect(file := tmp_path / "a b#.sqlite") as connection:
        connection.execute("PRAGMA user_version = 7")
    network = PureWindowsPath(f"/{file}")
    assert sqlite3.connect(sqlite_address(network, "mode=ro"), uri=True).execute("PRAGMA user_version").fetchone() == (
        7,
    )
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(network.as_uri(), uri=True)
