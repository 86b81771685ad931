import http.client
import json
from contextlib import closing

import numpy as np
import pytest

from shapes import export, icosphere, part
from shapeseek.web.preview import preview


@pytest.fixture
def ask(site):
    def request(path, body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", site.port)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            is_json = "json" in response.getheader("Content-Type", "")
            return response.status, json.load(response) if is_json else response.read()

    return request


def test_it_answers_as_python_does(site, ask, tmp_path):
    ((found,),) = ask("/api/shapes?name=PIECE+1+flange")[1:]
    expected = site.index.query(site.index.root / found["path"], 5).record()["matches"]
    assert ask(f"/api/shapes/{found['id']}/neighbours?k=5")[1]["matches"] == json.loads(json.dumps(expected))
    new = export(part(2, 7), tmp_path / "new.stl")
    assert (
        ask("/api/query?name=a.STL", new.read_bytes())[1]["matches"][0]["path"] == site.index.query(new).matches[0].path
    )
    assert ask(f"/api/shapes/{found['id']}/thumbnail")[1].startswith(b"\x89PNG")
    places = np.frombuffer(ask("/api/map")[1], "<f4").reshape(26, 3)
    assert (places.min() >= 0, places.max() <= 1, len(np.unique(places[:, :2], axis=0))) == (True, True, 26)


def test_refusals(ask):
    assert ask("/api/index", Host="localhost:1")[0] == 200
    assert ask("/api/index", Host="rebound.example")[0] == 400
    assert ask("/api/query?name=a.stl", b"x", Origin="http://other.example")[0] == 403
    assert ask("/api/query?name=a.exe", b"x")[0] == 415
    assert ask("/api/query?name=a.stl", b"<html>") == (
        422,
        {"detail": "a.stl: not a mesh but a web page, perhaps from a failed download"},
    )
    assert ask("/api/query?name=a.stl", b"", **{"Content-Length": str(2**21)})[0] == 413
    assert ask("/api/query?name=a.stl", iter([bytes(2**20), b"x"]))[0] == 413
    for path in ("/api/shapes/-1", "/api/shapes/26/mesh", "/../server.py", "/%2e%2e/server.py"):
        assert ask(path)[0] == 404


def test_a_file_that_has_changed_is_not_served_until_it_is_indexed(site, ask, tmp_path):
    number, edition = ask("/api/shapes?name=M8")[1][0]["id"], ask("/api/index")[1]["edition"]
    assert ask(f"/api/shapes/{number}/mesh")[0] == 200
    (file := site.index.root / "hex_nut/M8.stl").unlink()
    file.symlink_to(export(part(9), tmp_path / "private.stl"))
    assert ask(f"/api/shapes/{number}/mesh")[0] == 404
    site.index.update()
    assert ask(f"/api/shapes/{number}?edition={edition}")[0] == 409


def test_a_large_mesh_is_thinned_for_the_page():
    data = preview(icosphere(7), "z")
    vertices = np.frombuffer(data, "<f4", 3 * int.from_bytes(data[:4], "little"), 4).reshape(-1, 3)
    assert 10_000 < (len(data) - 4 - vertices.nbytes) / 12 <= 80_000
    np.testing.assert_allclose(np.linalg.norm(vertices, axis=1), 1, atol=1e-3)
