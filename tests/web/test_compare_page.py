"""The page of `shapeseek compare --html`, in headless Chromium, whose WebGL needs no GPU."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from shapes import INPUTS
from shapeseek import compare
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.sampling import surface_points
from shapeseek.web import compare_scene
from shapeseek.web.compare_page import write_compare_page

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="needs Chromium")
HOSTILE = "<img src=x onerror=alert(1)>$a<!--.stl"


def files(name):
    return [INPUTS / f"pairs/{name}-{number}.stl" for number in (1, 2)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of a comparison. It must raise no error, and ask for nothing but itself."""
    pages, faults, path = [], [], tmp_path / "page.html"

    def opened(found=None, script="", width=1000):
        if found:
            write_compare_page(path, found, ("a.stl", "b.stl"))
        pages.append(page := browser.new_page(viewport={"width": width, "height": 500}, has_touch=True))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda message: message.type != "error" or faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.add_init_script(script)
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


def pictures(page):
    """What the two canvases show, each as RGBA."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    addresses = page.locator("canvas").evaluate_all("(all) => all.map((canvas) => canvas.toDataURL())")
    return [np.array(Image.open(io.BytesIO(base64.b64decode(text.split(",")[1])))).astype(int) for text in addresses]


def colours(picture):
    """The numbers of orange and of blue pixels."""
    warmth = (picture[..., 0] - picture[..., 2]) * (picture[..., 3] > 200)
    return int((warmth > 50).sum()), int((warmth < -50).sum())


def test_the_command_writes_a_page_that_shows_both_parts_and_their_changes(visit, run, tmp_path):
    a, b = files("flange-pattern")
    assert (
        run("compare", a, shutil.copy(b, tmp_path / HOSTILE), "--units", "mm", "--html", tmp_path / "page.html")[0] == 0
    )
    page = visit()
    (orange, no_blue), (no_orange, blue) = map(colours, pictures(page))
    assert (orange > 30, blue > 30, no_blue, no_orange) == (True, True, 0, 0)
    expect(page.locator("figcaption").last).to_have_text(f"B {HOSTILE}")
    expect(page.locator("#regions tbody tr")).to_have_count(6)
    expect(page.locator("#legend")).to_contain_text("0 mm3 mm")

    # The ruler and the flange, which is 80 mm across however it is seen, have one scale.
    ruler, drawn = page.locator(".ruler").first, np.flatnonzero(pictures(page)[0][..., 3].any(axis=0))
    length = float(ruler.inner_text().removesuffix(" mm"))
    assert np.ptp(drawn) * length / ruler.bounding_box()["width"] == pytest.approx(80, rel=0.02)

    page.get_by_role("button", name="Overlaid").click()
    expect(page.locator("canvas").last).to_be_hidden()
    assert min(colours(pictures(page)[0])) > 200


def test_the_parts_move_together_by_mouse_keyboard_and_touch(visit):
    page = visit(compare(*files("bracket-boss")))
    canvas, first = page.locator("canvas").first, pictures(page)
    x, y = (canvas.bounding_box()[name] + 100 for name in "xy")

    def dragged():
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 40, y + 10)
        page.mouse.up()

    def pinched():
        session = page.context.new_cdp_session(page)
        for kind, half in (("touchStart", 20), ("touchMove", 50), ("touchEnd", None)):
            points = [{"x": x + side * half, "y": y, "id": side + 1} for side in (-1, 1)] if half else []
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def scrolled():
        with page.expect_console_message():
            canvas.evaluate("(canvas) => canvas.addEventListener('wheel', () => console.log('scrolled'))")
            page.mouse.wheel(0, -100)

    for move in (
        dragged,
        scrolled,
        pinched,
        *(lambda key=key: canvas.press(key) for key in ("ArrowLeft", "Shift+ArrowUp", "+")),
    ):
        move()
        assert not any(map(np.array_equal, first, pictures(page)))
        canvas.press("0")
    assert all(map(np.array_equal, first, pictures(page)))

    page.get_by_role("button", name="Show region 1").press("Enter")
    assert colours(pictures(page)[1])[1] > 2 * colours(first[1])[1]


def test_a_cloud_and_a_simplified_mesh_on_a_phone(visit, monkeypatch):
    monkeypatch.setattr(compare_scene, "_MOST_FACES", 300)
    a, b = files("bracket-boss")
    page = visit(compare(a, surface_points(read_shape(b), 8000)[0]), width=380)
    mesh, cloud = pictures(page)
    assert (mesh[..., 3] > 0).mean() > 0.05
    assert colours(cloud)[1] > 30
    expect(page.locator("#facts")).to_contain_text("unknown")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_figures_remain_without_webgl(visit):
    page = visit(compare(*files("bracket-hand")), "HTMLCanvasElement.prototype.getContext = () => null")
    expect(page.locator("#no-webgl")).to_be_visible()
    expect(page.locator("#relation")).to_have_text("mirrored: B is a mirror image of A")
    expect(page.locator("#tools")).to_be_hidden()
