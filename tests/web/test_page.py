"""The page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from shapes import export, part

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="needs Chromium")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, site):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on("request", lambda request: request.url.startswith((site.url, "data:")) or faults.append(request.url))
    page.goto(site.url)
    expect(page.locator("#hint")).to_contain_text("Drag to pan")
    yield page
    page.close()
    assert faults == []


def pixels(page, canvas):
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(canvas).evaluate("(canvas) => canvas.toDataURL()")


def drag(page, canvas):
    box = page.locator(canvas).bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 170, box["y"] + 140)
    page.mouse.up()


def test_hover_click_pan_and_zoom(page):
    box = page.locator("#map").bounding_box()
    for step in range(900):
        page.mouse.move(box["x"] + box["width"] * (step % 30) / 30, box["y"] + box["height"] * (step // 30) / 30)
        if page.locator("#tip").is_visible():
            break
    name = page.locator("#tip b").inner_text()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#heading")).to_have_text(f"Most like {name}")
    views = [pixels(page, "#map")]
    for move in (lambda: drag(page, "#map"), lambda: page.mouse.wheel(0, -300)):
        move()
        views.append(pixels(page, "#map"))
    assert len(set(views)) == 3


def test_find_by_name_and_turn_the_match(page):
    blank = pixels(page, "#viewer")
    page.fill("#name", "onerror")
    page.keyboard.press("Enter")
    expect(page.locator("#matches b").first).to_have_text("washer/<img src=x onerror=alert(1)>.off")
    expect(page.locator("#matches .card")).to_have_count(24)
    page.wait_for_function("(blank) => document.getElementById('viewer').toDataURL() !== blank", arg=blank)
    before = pixels(page, "#viewer")
    drag(page, "#viewer")
    assert pixels(page, "#viewer") not in (blank, before)


def test_drop_a_file(page, site, tmp_path):
    def drop(name, data):
        make = """([name, data]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(data)], name));
            return transfer;
        }"""
        page.dispatch_event("#map", "drop", {"dataTransfer": page.evaluate_handle(make, [name, list(data)])})

    drop("bad.stl", b"<html>")
    expect(page.locator("#notice")).to_contain_text("bad.stl: not a mesh")
    drop("mine.stl", export(part(4, 9), tmp_path / "a.stl").read_bytes())
    expect(page.locator("#heading")).to_have_text("Most like mine.stl")
    expect(page.locator("#matches b").first).to_have_text(site.index.query(tmp_path / "a.stl").matches[0].path)
