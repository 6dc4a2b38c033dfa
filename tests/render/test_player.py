"""The HTML replay, driven in headless Chromium."""

import itertools
import shutil

import numpy as np
import pytest

from sidestep.core.fleet_replay import FleetFrame, FleetReplay
from sidestep.core.map import Map
from sidestep.core.replay import GridReplay, GridStep
from sidestep.render import markup, player, save_replay, show
from sidestep.render.style import rgb
from tests.render.trips import crowd_trip, eventful_trip, grid_trip, maze_trip

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
READ_PIXEL = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser):
    screen = {"width": 1000, "height": 700}
    page, faults = browser.new_page(viewport=screen, offline=True, has_touch=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: faults.append(request.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def watch(page, tmp_path):
    def open_replay(replays):
        save_replay(replays, tmp_path / "trip.html")
        page.goto((tmp_path / "trip.html").as_uri())
        expect(page.locator("#counter")).to_contain_text("0 /")

    return open_replay


def pixel_of(canvas, cell, size=(20, 10)):
    """Where a cell is while the whole map shows."""
    box = canvas.bounding_box()
    pane = np.array([box["width"], box["height"]])
    return (pane / 2 + (cell - (np.array(size) - 1) / 2) * 0.98 * min(pane / size)).tolist()


def assert_shows(canvas, inks, size=(20, 10)):
    colours = [canvas.evaluate(READ_PIXEL, pixel_of(canvas, cell, size))[:3] for cell in inks]
    assert colours == [list(rgb(ink)) for ink in inks.values()]


def test_belief_lies_beside_the_truth_at_any_step(page, watch):
    watch(grid_trip())
    belief, truth = page.locator(".belief"), page.locator(".truth")
    page.keyboard.press("End")
    assert_shows(belief, {(12, 2): "wall", (13.3, 4): "agent", (19, 4): "goal"})
    page.locator("#scrubber").fill("3")
    assert_shows(belief, {(12, 2): "unseen_free", (6, 2): "wall", (4, 6): "mover", (2, 4): "trail"})
    assert_shows(truth, {(12, 2): "wall", (4, 6): "mover", (5, 6): "free", (4.3, 4): "agent"})
    red, _, blue, _ = belief.evaluate(READ_PIXEL, pixel_of(belief, (5, 6)))
    assert red - blue > 100  # the forecast's orange
    belief.hover(position=dict(zip("xy", pixel_of(belief, (5, 6)), strict=True)))
    expect(page.locator(".pointer")).to_contain_text("100% in 1, 25% in 2")
    expect(page.locator(".risks span")).to_have_text(
        ["Risk of each move", "rest 0%", "→ 3.0%", "↓ 50%"]
    )
    expect(page.locator(".chosen")).to_have_text("→ 3.0%")


def test_the_page_rebuilds_every_plan_and_mover(page, watch, tmp_path):
    random = np.random.default_rng(7)
    replay = GridReplay(Map(np.zeros((9, 9), bool)), [(8, 8)])
    plan, expected = [], []
    for _ in range(40):
        plan = (
            random.integers(9, size=(random.integers(4), 2)).tolist() + plan[random.integers(3) :]
        )
        movers = random.integers(9, size=(random.integers(2, 4), 2)).tolist()
        replay.record(GridStep((0, 0), movers=movers, plan=plan))
        expected.append([plan, movers])
    watch(replay)
    rebuilt = page.evaluate(f"""async () => {{
        {markup.asset("data.js")}
        {markup.asset("trip.js")}
        const trip = (await unpack()).trips[0];
        return trip.walk.map((_, step) => (trip.seek(step), [trip.now.plan, trip.now.movers]));
    }}""")
    assert rebuilt == expected


def test_keys_and_buttons_move_through_time(page, watch):
    watch(grid_trip(moves=30, collisions=[4, 21]))
    presses = {"ArrowRight": 1, "n": 4, "N": 21, "Shift+ArrowLeft": 11, "p": 4, "Home": 0}
    for key, step in presses.items():
        page.keyboard.press(key)
        expect(page.locator("#counter")).to_have_text(f"{step} / 30")
    expect(page.locator("#previous-collision")).to_be_disabled()
    page.click("#next-collision")
    expect(page.locator(".status")).to_have_text("step 4 at (5, 4), 1 collision")
    page.select_option("#speed", "16")
    page.click("#play")
    expect(page.locator(".status")).to_contain_text("2 collisions, timed out")
    expect(page.locator("#play")).to_have_text("Play")


def test_space_pauses_after_a_click_on_play(page, watch):
    watch(grid_trip(moves=500))
    page.click("#play")
    expect(page.locator("#counter")).not_to_have_text("0 / 500")
    page.keyboard.press("Space")
    paused_at = page.inner_text("#counter")
    page.wait_for_timeout(250)
    assert (page.inner_text("#counter"), page.inner_text("#play")) == (paused_at, "Play")


def test_space_operates_a_focused_control(page, watch):
    watch(grid_trip())
    page.focus("#forward")
    page.keyboard.press("Space")
    assert (page.inner_text("#counter"), page.inner_text("#play")) == ("1 / 12", "Play")


def test_it_says_which_trip_it_is_why_the_agent_waits_and_whom_it_hit(page, watch):
    watch(eventful_trip())
    assert page.title() == "careful: yard.map, seed 12, trip 0"
    assert page.inner_text(".subtitle") == "yard.map, seed 12, trip 0"
    assert page.inner_text(".note") == "Waiting for <a> mover"
    page.keyboard.press("n")
    assert page.inner_text(".note") == "Tried to go right and collided with the mover from (4, 4)"
    inks = {(3.6, 3): "collision", (4, 3.4): "collision", (2.4, 3): "free"}
    assert_shows(page.locator(".truth"), inks, (9, 7))


def test_a_maze_is_counted_in_its_cells_and_marks_the_proof(page, watch):
    watch(maze_trip())
    truth = page.locator(".truth")
    assert page.inner_text(".status") == "step 0 at (0, 0)"
    for square, text in {(5, 1): "(2, 1): free", (2, 3): "between (0, 0) and (1, 0): wall"}.items():
        truth.hover(position=dict(zip("xy", pixel_of(truth, square, (7, 5)), strict=True)))
        assert page.inner_text(".pointer") == text
    page.click("#proof")
    assert page.inner_text(".status") == "step 1 at (0, 1)"
    assert "for the proof" in page.inner_text(".note")
    page.keyboard.press("End")
    assert_shows(truth, {(1, 2.6): "trail", (3, 1): "proof"}, (7, 5))


@pytest.mark.parametrize(("metres", "view"), [(8, "#whole"), (35, "#follow")])
def test_a_large_floor_plan_opens_on_the_robot(page, watch, metres, view):
    watch(crowd_trip(Map(np.zeros((10 * metres,) * 2, bool), resolution=0.1)))
    expect(page.locator(view)).to_have_attribute("aria-pressed", "true")


def test_on_a_phone_nothing_overlaps_or_is_cut_off(page, watch):
    page.set_viewport_size({"width": 390, "height": 844})
    watch([eventful_trip("sidestep caution=0.25"), grid_trip(moves=99, collisions=[1, 2])])
    page.keyboard.press("End")
    parts = page.locator("h1, .subtitle, .status, figure, .note, #legend, button:visible").all()
    assert all(part.evaluate("part => part.scrollWidth <= part.clientWidth") for part in parts)
    boxes = [list(part.bounding_box().values()) for part in parts]
    assert all(x + width <= 390 for x, _, width, _ in boxes)
    for (x, y, width, height), (i, j, across, down) in itertools.combinations(boxes, 2):
        assert min(x + width - i, i + across - x, y + height - j, j + down - y) < 0.5


def test_a_tap_describes_a_cell_and_a_pinch_zooms(page, watch):
    watch(grid_trip())
    truth, touch = page.locator(".truth"), page.context.new_cdp_session(page)
    x, y = pixel_of(truth, (1, 4))
    truth.tap(position={"x": x, "y": y})
    expect(page.locator(".pointer")).to_have_text("(1, 4): free")
    assert tuple(truth.evaluate(READ_PIXEL, [x, y + 22])[:3]) == rgb("free")
    box = truth.bounding_box()
    for kind, gap in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", 0)):
        fingers = [{"x": box["x"] + x, "y": box["y"] + y + side * gap} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(page.locator("#whole")).to_have_attribute("aria-pressed", "false")
    for side in (-22, 22):  # the agent has grown, and stayed between the fingers
        assert tuple(truth.evaluate(READ_PIXEL, [x, y + side])[:3]) == rgb("agent")


def test_a_large_map_opens_close_up_and_zooms(page, watch):
    watch(grid_trip((512, 512)))
    truth = page.locator(".truth")
    x, y = pixel_of(truth, (255.5, 255.5), (512, 512))

    def shows_agent(offset):
        return tuple(truth.evaluate(READ_PIXEL, [x, y + offset])[:3]) == rgb("agent")

    assert (shows_agent(7), shows_agent(13)) == (True, False)
    page.keyboard.press("+")
    assert shows_agent(13)
    page.keyboard.press("0")
    assert not shows_agent(7)
    page.click("#follow")
    assert shows_agent(7)
    truth.drag_to(truth, source_position={"x": 50, "y": 300}, target_position={"x": 50, "y": 200})
    assert (shows_agent(7), shows_agent(-93)) == (False, True)


def test_two_agents_play_side_by_side_and_names_stay_text(page, watch):
    name = "</script><b>Zoë & co</b>"
    watch([grid_trip(moves=3, title=name), grid_trip(moves=9, collisions=[5])])
    page.keyboard.press("n")
    expect(page.locator("h1")).to_have_text([name, "east"])
    expect(page.locator(".status")).to_have_text(
        ["step 3 at (4, 4), timed out", "step 5 at (6, 4), 1 collision"]
    )
    left, right = (card.bounding_box() for card in page.locator("section").all())
    assert left["x"] + left["width"] <= right["x"]


def test_a_crowd_is_shown_in_metres(page, watch):
    floor = Map(np.zeros((40, 80), bool), resolution=0.1)
    watch(crowd_trip(floor, touching=[5]))
    page.keyboard.press("n")
    expect(page.locator(".status")).to_have_text("1.0 s at (2, 1) m, 1 collision")
    inks = {floor.to_cell((2, 2)): "mover", floor.to_cell((5, 1)): "goal"}
    assert_shows(page.locator(".truth"), inks, floor.size)


def test_a_maze_has_thin_walls(page, watch):
    blocked = np.zeros((5, 5), bool)
    blocked[2] = True
    replay = GridReplay(Map(blocked, thin_walls=True), [(3, 1)])
    replay.record(GridStep((1, 1)))
    watch(replay)
    assert_shows(page.locator(".truth"), {(1, 2): "wall", (1, 2.3): "free"}, (5, 5))


def test_far_movers_are_left_out_of_a_page_that_would_be_huge(page, watch, monkeypatch):
    monkeypatch.setattr(player, "MAX_MOVER_STEPS", 13)
    watch(grid_trip())
    expect(page.locator("figcaption").last).to_contain_text("the nearest 1 of 2 movers")


def test_a_replay_plays_inside_a_notebook(page):
    page.set_content(show(crowd_trip())._repr_html_() * 2)
    first, second = (page.frame_locator("iframe").nth(index) for index in range(2))
    expect(first.locator("#counter")).to_have_text("0 / 10")
    first.locator("#forward").click()
    expect(first.locator("#counter")).to_have_text("1 / 10")
    expect(second.locator("#counter")).to_have_text("0 / 10")


def test_a_fleets_player_follows_an_agent(page, watch):
    world, nobody = Map(np.zeros((5, 9), bool)), np.zeros((0, 2), int)
    replay = FleetReplay(world, np.tile(np.arange(9), (5, 1)), title="<b>two</b>")
    for step in range(4):
        agents, hit = np.array([(step, 0), (4, 2)]), np.array([step == 2, False])
        goals = np.array([(8, 0), (4, 2)])
        replay.frames.append(FleetFrame(agents, goals, hit, nobody, np.zeros(0, bool), 1))
    watch(replay)
    expect(page.locator("h1")).to_have_text("<b>two</b>")
    page.locator("figure canvas").click()
    expect(page.locator(".note")).to_have_text("Agent 1 is at (4, 2), on its goal.")
    page.keyboard.press("n")
    expect(page.locator(".note")).to_have_text("Agent 0 is at (2, 0), bound for (8, 0).")
    expect(page.locator(".status")).to_contain_text("33% of the map known")
