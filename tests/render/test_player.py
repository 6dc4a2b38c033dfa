"""The HTML replay, driven in headless Chromium."""

import itertools
import shutil

import numpy as np
import pytest

from sidestep.core.fleet_replay import FleetReplay, FleetStep
from sidestep.core.map import Map
from sidestep.core.replay import GridReplay, GridStep
from sidestep.render import markup, save_replay, show
from sidestep.render.scenes import grid
from sidestep.render.style import rgb
from tests.render.trips import (
    cart_trip,
    crowd_trip,
    eventful_trip,
    fleet_run,
    grid_trip,
    maze_trip,
    shifts,
)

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


def colour_at(canvas, pixel):
    return tuple(canvas.evaluate(READ_PIXEL, list(pixel))[:3])


def middle_of(canvas, offset=(0, 0)):
    box = canvas.bounding_box()
    return box["width"] / 2 + offset[0], box["height"] / 2 + offset[1]


def point_at(canvas, pixel):
    """Hover, and return what the page says lies there."""
    canvas.hover(position=dict(zip("xy", pixel, strict=True)))
    return canvas.page.inner_text(".pointer")


def pinch(canvas, middle, gaps):
    """Two fingers, one above the other, at each distance from the middle in turn."""
    box, touch = canvas.bounding_box(), canvas.page.context.new_cdp_session(canvas.page)
    x, y = box["x"] + middle[0], box["y"] + middle[1]
    grips = [[{"x": x, "y": y + side * gap, "id": side + 1} for side in (-1, 1)] for gap in gaps]
    events = [("touchStart", grips[0]), *(("touchMove", grip) for grip in grips[1:])]
    for kind, fingers in [*events, ("touchEnd", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})


def is_pressed(page, button):
    return page.get_attribute(button, "aria-pressed") == "true"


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
    replay = GridReplay(Map(np.zeros((9, 900), bool)), [(8, 8)])
    plan, expected = [], []
    for _ in range(40):
        plan = (
            random.integers(9, size=(random.integers(4), 2)).tolist() + plan[random.integers(3) :]
        )
        movers = random.integers((900, 9), size=(random.integers(2, 4), 2)).tolist()
        replay.record(GridStep((0, 0), movers=movers, plan=plan))
        expected.append([plan, movers])
    watch(replay)
    rebuilt = page.evaluate(f"""async () => {{
        {markup.asset("run.js")}
        const [run] = (await unpack()).runs;
        const cells = (table) => run.records(table).map(({{ x, y }}) => [x, y]);
        return run.statuses.map((_, step) => (run.seek(step), ["plan", "movers"].map(cells)));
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


@pytest.mark.parametrize(
    "replays",
    [
        [eventful_trip("sidestep caution=0.25"), grid_trip(moves=99, collisions=[1, 2])],
        [cart_trip()],
        [fleet_run(), fleet_run()],
    ],
)
def test_on_a_phone_nothing_overlaps_or_is_cut_off(page, watch, replays):
    page.set_viewport_size({"width": 390, "height": 844})
    watch(replays)
    page.keyboard.press("End")
    names = "h1, .subtitle, .status, figcaption, figure canvas, .note, .agent, #legend, button"
    parts = page.locator(f":is({names}):visible").all()
    assert all(part.evaluate("part => part.scrollWidth <= part.clientWidth") for part in parts)
    boxes = [list(part.bounding_box().values()) for part in parts]
    assert all(x + width <= 390 for x, _, width, _ in boxes)
    for (x, y, width, height), (i, j, across, down) in itertools.combinations(boxes, 2):
        assert min(x + width - i, i + across - x, y + height - j, j + down - y) < 0.5


def test_the_map_shrinks_with_the_window(page, watch):
    page.set_viewport_size({"width": 1000, "height": 1000})
    watch(fleet_run())
    page.set_viewport_size({"width": 1000, "height": 760})
    assert page.evaluate("document.documentElement.scrollHeight") == 760


def test_a_tap_describes_a_cell_and_a_pinch_zooms(page, watch):
    watch(grid_trip())
    truth = page.locator(".truth")
    x, y = pixel_of(truth, (1, 4))
    truth.tap(position={"x": x, "y": y})
    expect(page.locator(".pointer")).to_have_text("(1, 4): free")
    assert tuple(truth.evaluate(READ_PIXEL, [x, y + 22])[:3]) == rgb("free")
    pinch(truth, (x, y), (30, 60, 90))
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
    expect(page.locator(".status")).to_have_text("1.0 s at (2.00, 1.00) m, 1 collision")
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
    monkeypatch.setattr(grid, "MAX_ROWS", 13)
    watch(grid_trip())
    expect(page.locator("figcaption").last).to_contain_text("the nearest 1 of 2 movers")


def test_a_replay_plays_inside_a_notebook(page):
    page.set_content(show(crowd_trip())._repr_html_() * 2)
    first, second = (page.frame_locator("iframe").nth(index) for index in range(2))
    expect(first.locator("#counter")).to_have_text("0 / 10")
    first.locator("#forward").click()
    expect(first.locator("#counter")).to_have_text("1 / 10")
    expect(second.locator("#counter")).to_have_text("0 / 10")


def test_a_robots_every_contact_is_counted_and_named(page, watch):
    watch(cart_trip())
    assert page.inner_text(".subtitle") == "store, seed 3, trip 7"
    for number, note in enumerate(["person <Ann>", "person Bob", "a wall"], 1):
        page.keyboard.press("n")
        assert page.inner_text(".note") == f"Touched {note}"
        assert page.inner_text("#collision") == f"Collision {number} of 3"
    page.keyboard.press("End")
    assert page.inner_text(".status") == "4.5 s at (2.00, 4.42) m, 3 collisions, gave up"


def test_a_robot_shows_its_footprint_why_it_waits_and_where_it_may_not_go(page, watch):
    replay = cart_trip()
    watch(replay)
    truth, floor = page.locator(".truth"), replay.map
    inks = {(2.15, 0.55): "agent", (2.45, 1): "free", (6.05, 2.05): "keep_out"}
    assert_shows(truth, {floor.to_cell(point): ink for point, ink in inks.items()}, floor.size)
    zone = pixel_of(truth, floor.to_cell((6, 2)), floor.size)
    assert point_at(truth, zone).endswith(" m: keep-out zone")
    page.locator("#scrubber").fill("2")
    assert page.inner_text(".note") == "Giving way to <Ann>"
    assert_shows(truth, {floor.to_cell((2.15, 1.55)): "waiting"}, floor.size)


def test_a_fleets_agent_says_what_it_does_and_for_whom_it_waits(page, watch):
    watch(fleet_run())
    canvas = page.locator(".both")
    assert page.inner_text("h1") == "<b>four</b>"
    page.locator("#scrubber").fill("12")
    assert page.inner_text(".note") == "1 waiting for an agent, 1 broken down"
    words = {
        (3, 5): "Agent 1 at (3, 5), facing right, bound for (6, 5): waiting for agent 2",
        (4, 5): "Agent 2 at (4, 5), facing down, bound for (0, 6): broken down",
        (8, 6): "Agent 3 at (8, 6), facing up: idle",
        (8, 3): "Agent 0 at (8, 3), facing left, on job <crate>, bound for (11, 3)",
        (6, 0): "Click or tap an agent to see what it is doing.",
    }
    for cell, text in words.items():
        canvas.tap(position=dict(zip("xy", pixel_of(canvas, cell, (12, 8)), strict=True)))
        assert page.inner_text(".agent") == text


def test_a_fleet_shows_headings_loads_terrain_arrows_and_who_waits(page, watch):
    watch(fleet_run())
    page.locator("#scrubber").fill("12")
    inks = {
        (8, 3.3): "agent",
        (7.8, 3): "free",  # its front
        (8.2, 3): "load",
        (2.8, 5): "waiting",
        (3.8, 5): "mover",  # broken down
        (0.5, 7): "terrain",
        (6.1, 7): "unseen_wall",  # an arrow's tip
        (5.85, 7): "free",
    }
    assert_shows(page.locator(".both"), inks, (12, 8))


def test_heat_tells_a_jam_from_a_busy_aisle(page, watch):
    watch(fleet_run())
    canvas = page.locator(".both")
    jam, aisle = (pixel_of(canvas, cell, (12, 8)) for cell in [(3, 4.56), (5, 3)])
    page.keyboard.press("End")
    assert colour_at(canvas, aisle) == rgb("free") != colour_at(canvas, jam)
    page.keyboard.press("w")
    page.click("#Traffic")
    assert colour_at(canvas, jam) == rgb("free") != colour_at(canvas, aisle)
    assert point_at(canvas, jam).endswith("traffic so far: 0; steps of waiting so far: 61")
    page.locator("#scrubber").fill("9")
    assert point_at(canvas, jam).endswith("waiting so far: 10")


def test_known_counts_floor_and_not_rock(page, watch):
    watch(fleet_run())
    page.locator("#scrubber").fill("5")
    assert page.inner_text(".status") == "step 5, 50% of the floor known, 1 collision"
    page.keyboard.press("End")
    assert page.inner_text(".status").startswith("step 60, 100% of the floor known, 3 jobs done")


def test_each_of_a_fleets_collisions_is_brought_into_view(page, watch):
    watch(fleet_run((400, 300)))
    canvas = page.locator(".both")
    for words, ink in [
        ("stayed put and collided with the mover from (9, 6)", "faint"),
        ("tried to go right and collided with agent 2", "waiting"),
        ("stayed put and collided with agent 1", "mover"),
    ]:
        page.keyboard.press("n")
        assert page.inner_text(".agent").endswith(words)
        assert colour_at(canvas, middle_of(canvas, (-4, -6))) == rgb(ink)
    expect(page.locator("#next-collision")).to_be_disabled()
    page.keyboard.press("p")
    assert (page.inner_text("#collision"), page.input_value("#agent")) == ("Collision 2 of 3", "1")


@pytest.mark.parametrize("replay", [grid_trip((512, 512)), fleet_run((400, 300))])
def test_the_wheel_zooms_at_the_pointer_and_a_pinch_keeps_following(page, watch, replay):
    watch(replay)
    canvas = page.locator("figure canvas").last
    page.keyboard.press("f")
    pinch(canvas, middle_of(canvas, (90, 40)), (40, 50, 60))
    assert is_pressed(page, "#follow")
    assert colour_at(canvas, middle_of(canvas, (0, 12))) == rgb("agent")
    near, far = middle_of(canvas, (72, 0)), middle_of(canvas, (180, 0))
    before = point_at(canvas, far), point_at(canvas, near)
    page.mouse.wheel(0, -200)
    page.wait_for_timeout(100)
    assert point_at(canvas, near) == before[1]
    assert point_at(canvas, far) != before[0]
    assert is_pressed(page, "#follow")


def test_an_arrow_points_to_a_goal_out_of_view_and_the_map_has_an_edge(page, watch):
    watch(fleet_run((400, 300)))
    canvas = page.locator(".both")
    page.fill("#agent", "0")
    page.keyboard.press("g")  # the listed keys work from the box too
    assert not is_pressed(page, "#Goals")
    x, y = middle_of(canvas)
    assert colour_at(canvas, (2 * x - 14, y)) == rgb("goal")
    assert colour_at(canvas, (x - 60, y)) == rgb("paper")
    for _ in range(3):  # however far it is dragged, the map stays in view
        canvas.drag_to(canvas, source_position={"x": 9, "y": y}, target_position={"x": x, "y": y})
    assert point_at(canvas, (x + 5, y)).startswith("(0, 3)")


def test_the_legend_has_only_what_can_be_shown(page, watch):
    watch(fleet_run())
    hidden = page.locator("#legend .off")
    assert {"traffic so far", "where it will turn out to go"} < set(hidden.all_inner_texts())
    page.keyboard.press("f")
    assert hidden.all_inner_texts() == ["traffic so far"]
    assert "plan" not in page.locator("#legend li").all_inner_texts()


def test_two_fleets_play_side_by_side(page, watch):
    lone = FleetReplay(Map(np.zeros((8, 12), bool)), "lone")
    lone.record(FleetStep([(5, 5)], [(6, 5)], waits={0: ("<i>{}</i> $&", (6, 5))}))
    watch([fleet_run(), lone])
    page.keyboard.press("n")
    expect(page.locator("h1")).to_have_text(["<b>four</b>", "lone"])
    expect(page.locator(".status").last).to_have_text("step 0")
    expect(page.locator(".agent").last).to_have_text(
        "Agent 0 at (5, 5), bound for (6, 5): <i>{}</i> $& (a mover at (6, 5))"
    )
    left, right = (card.bounding_box() for card in page.locator("section").all())
    assert left["x"] + left["width"] <= right["x"]


def test_named_agents_come_and_go_and_are_chosen_from_a_list(page, watch):
    watch(shifts())
    words, canvas = page.locator("#cards .agent"), page.locator("canvas.both")
    expect(words).to_have_text("Agent 7 is away")
    assert_shows(canvas, {(6, 5): "free", (1, 1): "free"}, (12, 8))
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(words).to_contain_text("going to job crate, bound for (9, 1): waiting for agent <ann>")
    page.select_option("#agent", label="<ann>")
    expect(words).to_contain_text("Agent <ann> at (3, 1), facing right")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".note")).to_have_text(
        "Agent <ann> tried to go right and collided with agent 7"
    )
    page.keyboard.press("ArrowRight")
    expect(words).to_have_text("Agent <ann> is away")
