import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from shapes import export, part, save_cloud, turned
from shapeseek import Index
from shapeseek.cli.main import main
from shapeseek.datasets.parts import PARTS


@pytest.fixture(scope="session")
def vision_model(tmp_path_factory):
    """The folder of a tiny DINOv2 with random weights, so that no test needs the network."""
    import torch
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(0)
    model = Dinov2Model(Dinov2Config(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, image_size=70))
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    model.save_pretrained(folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.fixture
def server(monkeypatch):
    """Serves `server.files` on loopback. `server.cut` ends each response early, after that many bytes."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests.append(self.path)
            content = self.server.files.get(self.path.split("?")[0])
            if content is None:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: self.server.cut])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.requests, running.cut = {}, [], None
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def run(capsys):
    """The command line's status, output and messages."""
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture(scope="session")
def parts(tmp_path_factory):
    """Eight families of three parts, a copy, a scaled copy, a point cloud and a broken file. No test changes it."""
    folder = tmp_path_factory.mktemp("collection") / "parts"
    for family, make in enumerate(PARTS[:8]):
        for number, suffix in enumerate((".off", ".STL", ".obj")):
            export(part(family, number), folder / make.__name__ / f"pièce {number}{suffix}")
    export(turned(part(2, 0), scale=1), folder / "flange/old/turned.ply")
    export(turned(part(6, 0), scale=8 / 3), folder / "hex_nut/M8.stl")
    save_cloud(np.random.default_rng(0).normal(size=(500, 3)), folder / "scan.ply")
    (folder / "broken.stl").write_text("<html>")
    return folder


@pytest.fixture(scope="session")
def parts_index(parts, vision_model):
    return Index.build(parts, parts.with_name("parts.index"), model=vision_model)
