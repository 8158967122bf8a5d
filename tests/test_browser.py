"""The HTML player in real Chromium."""

import shutil

import pytest
from helpers import needs
from playwright.sync_api import expect, sync_playwright

import gdanim

TITLE = '</script></title><img src=x onerror="window.hit=1"> & $clip'


@pytest.fixture
def page():
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    needs(browser, "Chromium")
    path = gdanim.render("gd", steps=20, title=TITLE, size="640x400", duration=4, hold=0.2).save("a.html")
    with sync_playwright() as playwright:
        page, trouble = playwright.chromium.launch(executable_path=browser).new_page(), []
        page.on("pageerror", trouble.append)
        page.on(
            "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request)
        )
        page.goto(path.resolve().as_uri())
        page.wait_for_function("video.readyState >= 2")
        yield page
        assert not trouble


def picture(page):
    page.wait_for_function("!video.seeking")
    return page.locator("video").screenshot()


def test_steps_and_scrubbing(page):
    step, first = page.locator("#step"), picture(page)
    expect(step).to_have_text("step 0")
    page.click("#next")
    expect(step).to_have_text("step 1")
    assert picture(page) != first
    page.locator("#scrub").fill("12")
    expect(step).to_have_text("step 12")
    for key, wanted in (("ArrowLeft", 11), ("ArrowRight", 12), ("End", 20), ("ArrowRight", 20), ("Home", 0)):
        page.keyboard.press(key)
        expect(step).to_have_text(f"step {wanted}")


def test_play_speed_and_loop(page):
    page.click("#play")
    page.wait_for_function("+scrub.value > 1")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    page.select_option("#speed", "2")
    page.keyboard.press("+")
    page.keyboard.press("l")
    assert page.evaluate("[video.paused, video.playbackRate, video.loop]") == [True, 4, True]


def test_the_title_stays_text(page):
    assert page.title() == TITLE
    assert page.evaluate("[window.hit, document.images.length, document.scripts.length]") == [None, 0, 1]
