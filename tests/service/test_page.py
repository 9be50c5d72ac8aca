"""The web page, in real Chromium against the real service."""

import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from loadtest.browser import press
from loadtest.processes import read_metrics, wait_for
from photolocate.geo import apart_m
from tests.inputs.making import HEIC, retagged
from tests.service.browser import (
    TILES,
    choose,
    downloaded,
    opened,
    pin_position,
    upload,
)
from tests.support import BERLIN, LUND, PETRA, QUERIES, REFERENCES

LUND_TRUTH = 55.6982417, 13.1952
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser, service):
    with opened(browser, service.url) as shown:
        yield shown


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_photo_lands_on_its_spot_with_its_evidence(page):
    choose(page, LUND)
    expect(page.locator("#answer")).to_contain_text("Near Lund, Sweden")
    expect(page.locator("#answer dl")).to_have_text(
        re.compile(r"Confidence9\d%Radius\d+ mPlacelund")
    )
    assert apart_m(pin_position(page), LUND_TRUTH) < 25
    pin = page.locator(".pin").bounding_box()
    tip = pin["x"] + pin["width"] / 2, pin["y"] + pin["height"]
    assert tip == pytest.approx(middle(page.locator(".radius")), abs=3)
    expect(page.locator("#locate-map .leaflet-control-scale")).to_have_text(re.compile(r"\d+ m"))

    outlines = page.locator(".pair").first.locator("polygon")
    expect(outlines).to_have_count(2)
    for outline, picture in zip(outlines.all(), page.locator("#drawing canvas").all(), strict=True):
        (x, y), box = middle(outline), picture.bounding_box()
        assert 0 < x - box["x"] < box["width"]
        assert 0 < y - box["y"] < box["height"]
    page.locator("#matches button").nth(1).click()
    expect(page.locator("#drawing figcaption").last).to_have_text("Reference 2 · lund")


def test_an_unknown_photo_has_guesses_and_no_pin_until_one_is_placed(page):
    choose(page, PETRA)
    expect(page.locator("#answer")).to_contain_text("No position for this photo")
    expect(page.locator("#evidence-title")).to_have_text("Closest guesses")
    expect(page.locator("#locate-map .guess")).to_have_count(5)
    expect(page.locator(".pin, .radius")).to_have_count(0)
    expect(page.get_by_role("button", name="Add to library")).to_be_disabled()
    page.locator("#locate-map").click(position={"x": 250, "y": 300})
    expect(page.locator(".pin")).to_be_visible()
    press(page, "Reset")
    expect(page.locator(".pin")).to_have_count(0)


def test_a_corrupt_photo_says_why_and_a_heic_beside_it_is_shown(page):
    page.refusals = {400}
    choose(page, upload("cut.jpg", LUND.read_bytes()[:20_000]), HEIC)
    expect(page.locator("#answer")).to_contain_text("damaged or incomplete")
    expect(page.locator("#review")).to_be_hidden()
    page.get_by_role("button", name=HEIC.name).click()
    expect(page.locator(".pair").first).to_be_visible()
    box = page.locator("#drawing canvas").first.bounding_box()
    assert box["width"] > box["height"]


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_a_photo_may_be_dropped_or_pasted(page, gesture):
    page.evaluate(
        """([gesture, bytes]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
            const Kind = gesture === "drop" ? DragEvent : ClipboardEvent;
            const parts = { dataTransfer: data, clipboardData: data, bubbles: true };
            document.body.dispatchEvent(new Kind(gesture, parts));
        }""",
        [gesture, list(HEIC.read_bytes())],
    )
    expect(page.locator("#answer")).to_contain_text("Near Lund")


def test_a_batch_goes_through_the_queue_and_downloads_in_order(page, service, demo_library):
    page.refusals, counted = {415}, ("photos_total", "located", "queue")
    before = read_metrics(service.url).get(counted, 0)
    choose(page, *QUERIES, upload("=1+1.jpg", b"plain text"))
    expect(page.locator("#tally")).to_have_text("10 located · 2 unknown · 1 failed")
    expect(page.locator("#progress")).to_have_js_property("value", 13)
    press(page, "Show all on the map")
    expect(page.locator(".answer-dot")).to_have_count(10)
    press(page, "Accept")
    expect(page.locator("#answer")).to_contain_text(QUERIES[1].name)

    *rows, bad = csv.DictReader(io.StringIO(downloaded(page, "CSV")))
    results = list(demo_library.locate_many(QUERIES))
    assert [row["photo"] for row in rows] == [query.name for query in QUERIES]
    assert [row["lat"] for row in rows] == [str(result.lat or "") for result in results]
    assert [row["review"] for row in rows[:2]] == ["accepted", ""]
    assert (bad["photo"], bad["status"]) == ("'=1+1.jpg", "error")
    features = json.loads(downloaded(page, "GeoJSON"))["features"]
    assert features[0]["geometry"]["coordinates"] == [results[0].lon, results[0].lat]
    assert features[10]["geometry"] is None
    wait_for(lambda: read_metrics(service.url).get(counted, 0) >= before + 10)


def test_a_corrected_photo_named_like_markup_is_added_opened_and_removed(page, http):
    page.refusals = {404}
    choose(page, upload(f"{MARKUP}.jpg", BERLIN.read_bytes()))
    expect(page.locator("#answer")).to_contain_text(f"{MARKUP}.jpg")
    expect(page.locator(".pair").first).to_be_visible()
    estimate, (x, y) = pin_position(page), middle(page.locator(".pin"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 90, y, steps=4)
    page.mouse.up()
    expect(page.locator("#review-hint")).to_contain_text("You moved the pin")
    lat, lon = pin_position(page)
    assert (lat, lon > estimate[1] + 1e-4) == (pytest.approx(estimate[0], abs=1e-5), True)
    [row] = csv.DictReader(io.StringIO(downloaded(page, "CSV")))
    assert (row["lon"], row["review"], row["confidence"]) == (str(lon), "moved", "")

    page.get_by_label("Place").fill(MARKUP)
    press(page, "Add to library")
    expect(page.locator("#library-size")).to_have_text("53")
    [added] = http.get("/v1/photos", params={"limit": 1}).json()["photos"]
    try:
        assert (added["lat"], added["lon"], added["place"]) == (lat, lon, MARKUP)
        choose(page, BERLIN)
        expect(page.locator("#drawing figcaption").last).to_have_text(f"Reference 1 · {MARKUP}")
        page.locator("#open-reference").click()
        expect(page.locator("#reference-facts")).to_contain_text(f"Place{MARKUP}Source{MARKUP}.jpg")
        expect(page.locator("#references li").first).to_have_text(f"{MARKUP}.jpg{MARKUP}")
        assert page.locator("[onerror]").count() == 0
        press(page, "Remove…")
        press(page, "Remove")
        expect(page.locator("#library-size")).to_have_text("52")
        expect(page.locator("#references")).not_to_contain_text(MARKUP)
    finally:
        left = http.delete(f"/v1/photos/{added['id']}")
    assert left.status_code == 404


def test_an_estimate_does_not_silently_replace_a_known_position(page, http):
    before = http.get("/v1/photos").json()
    choose(page, upload("again.jpg", retagged(REFERENCES / "lund" / "12.jpg", (55.7, 13.2))))
    expect(page.locator("#own-position")).to_contain_text("own GPS position is")
    press(page, "Use it")
    assert pin_position(page) == (55.7, 13.2)
    press(page, "Add to library")
    expect(page.get_by_role("dialog")).to_contain_text("already a reference")
    press(page, "Cancel")
    expect(page.locator("#add")).to_have_text("Add to library")
    assert http.get("/v1/photos").json() == before


def test_the_library_is_paged_and_its_clusters_open_by_keyboard(page):
    page.get_by_role("link", name="Library").press("Enter")
    expect(page.locator("#in-view")).to_have_text("52 references in view")
    for shown in "25–48", "49–52":  # noqa: RUF001
        page.get_by_role("button", name="Next").press("Enter")
        expect(page.locator("#page-range")).to_have_text(shown)
    expect(page.locator("#references li")).to_have_count(4)
    page.get_by_role("button", name="16 references").press("Enter")
    expect(page.locator("#in-view")).to_have_text("16 references in view")
    page.locator("#library-map .reference").first.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("brighton-beach")


def test_photos_are_reviewed_by_keyboard(page):
    choose(page, LUND, BERLIN)
    expect(page.locator("#tally")).to_have_text("2 located")
    page.get_by_role("button", name="Choose photos").focus()
    for key in "Tab", "Tab", "ArrowDown":
        page.keyboard.press(key)
    expect(page.locator("#answer")).to_contain_text("Near Berlin")
    lat, _ = pin_position(page)
    page.locator(".pin").press("ArrowUp")
    assert pin_position(page)[0] > lat
    page.get_by_label("Latitude").fill("52.52")
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Accept").press("Enter")
    expect(page.locator("#photos li").last).to_contain_text("✓ Placed by you")
    assert json.loads(downloaded(page, "GeoJSON"))["features"][1]["properties"]["lat"] == 52.52


def test_street_tiles_are_loaded_only_when_asked_for(page):
    expect(page.locator("#locate-map .cluster").first).to_be_visible()
    expect(page.locator("#locate-map > .leaflet-map-pane canvas")).to_be_visible()
    assert page.outside == []
    page.get_by_role("checkbox", name="Street map").check()
    expect(page.locator(".leaflet-tile-loaded").first).to_be_visible()
    expect(page.get_by_role("link", name="OpenStreetMap")).to_be_visible()
    page.close()
    assert all(map(TILES.fullmatch, page.outside))
    page.outside.clear()


def test_it_fits_a_phone_in_light_and_dark(page):
    page.set_viewport_size({"width": 360, "height": 740})
    choose(page, upload("long" * 40 + ".jpg", LUND.read_bytes()))
    for section, shown in ("Locate", ".pair"), ("Library", "#references li"), ("Status", ".gauge"):
        page.get_by_role("link", name=section).click()
        expect(page.locator(shown).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    ink = page.evaluate("getComputedStyle(document.body).color")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("color", ink)


def test_the_status_follows_traffic(page, client, http):
    page.get_by_role("link", name="Status").click()
    expect(page.locator("#deployments tr").first).to_have_text(re.compile("extraction[1-9]"))
    throughput, latency, backlog, _ = page.locator(".gauge .figure").all()
    client.locate(LUND)
    expect(throughput).to_have_text(re.compile(r"[1-9]"))
    expect(latency).to_have_text(re.compile(r"\d m?s"))
    expect(backlog).to_have_text("0")
    located = http.get("/v1/status").json()["photos"]["located"]
    expect(page.locator("#outcomes tr").first).to_have_text(f"Located{located:,}")
