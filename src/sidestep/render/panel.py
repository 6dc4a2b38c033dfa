"""One view of a scene: the whole map, or a close-up that follows the agent."""

import functools
import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from sidestep.core.grid import BLOCKED, UNSEEN
from sidestep.core.replay import CERTAIN, Frame, Rows
from sidestep.render.paint import FULL, Pixels, shade, stamp, trace, write
from sidestep.render.scene import Scene
from sidestep.render.style import ARROW_PLACE, FORECAST_FADE, square_edges


class Camera(NamedTuple):
    width: int  # pixels
    height: int
    scale: float  # pixels per cell
    centre: Rows  # cells

    def to_pixels(self, cells: Rows) -> Rows:
        middle = (self.width / 2, self.height / 2)
        pixels: Rows = np.floor((cells[:, :2] - self.centre) * self.scale + middle).astype(int)
        return pixels


class Ground:
    """The map as the agent believes it, in palette indices, with a border for what lies beyond.

    With a `block` above 1, each entry stands for a square of that many cells a side and is
    shaded by its share of walls, so that a thin wall on a huge map still shows.
    """

    def __init__(self, scene: Scene, block: int = 1) -> None:
        self._block = block
        walls = Image.fromarray(scene.map.blocked.view(np.uint8) * np.uint8(FULL))
        self._walls = np.asarray(walls.reduce(block))
        shades = shade("wall" if scene.known else "unseen_wall", self._walls)
        self._shades = np.pad(shades, 1, constant_values=shade("paper"))
        edges = [square_edges(side, scene.map.thin_walls) for side in scene.map.size]
        self._edges = [np.append(along[:-1:block], along[-1]) for along in edges]

    def take_in(self, seen: Rows) -> None:
        x, y, state = seen[:, 0] // self._block, seen[:, 1] // self._block, seen[:, 2]
        levels = self._walls[y, x] if self._block > 1 else FULL * (state == BLOCKED)
        ramps = np.where(state == UNSEEN, shade("unseen_wall", 0), shade("wall", 0))
        self._shades[1:, 1:][y, x] = ramps + levels

    def picture(self, camera: Camera, forecast: Rows | None = None) -> Pixels:
        """With a grid's forecast, which is quickest to shade before cells become pixels."""
        columns, rows = (
            np.searchsorted(edges, centre + (np.arange(count) + (1 - count) / 2) / camera.scale)
            for edges, centre, count in zip(self._edges, camera.centre, camera[:2], strict=True)
        )
        shades = self._shades[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        if forecast is not None and len(forecast):
            x, y = (forecast[:, :2] // self._block + 1 - (columns[0], rows[0])).T
            shades = _with_chances(shades, x, y, forecast)
        pixels: Pixels = shades.take(columns - columns[0], 1).take(rows - rows[0], 0)
        return pixels


def _with_chances(shades: Pixels, x: Rows, y: Rows, forecast: Rows) -> Pixels:
    """A cell takes its strongest shade. The palest would only look like floor that was seen."""
    strength = np.sqrt(forecast[:, 3].clip(0) / CERTAIN) * FORECAST_FADE ** (forecast[:, 2] - 1.0)
    inside = (x >= 0) & (x < shades.shape[1]) & (y >= 0) & (y < shades.shape[0])
    levels = np.zeros_like(shades)
    own = np.rint(np.minimum(strength[inside], 1) * FULL).astype(np.uint8)
    np.maximum.at(levels, (y[inside], x[inside]), own)
    return np.where((levels > 1) & (shades != shade("paper")), shade("forecast", levels), shades)


class Panel:
    """Draws the steps of a scene, given in order, at one size and scale."""

    def __init__(self, scene: Scene, camera: Camera, follows: bool = False) -> None:
        self.scene, self.camera, self._follows = scene, camera, follows
        self.ground = Ground(scene, max(1, math.ceil(1 / camera.scale - 1e-9)))
        self._body = scene.body_radius * camera.scale  # pixels
        self._agent = max(scene.agent_radius * camera.scale, 4.5)
        self._mover = max(scene.mover_radius * camera.scale, 2)
        self._line = 5 if self._body >= 8 else 3 if self._body >= 4 else 2
        # A long walk crosses the same ground many times, and only the first need be drawn.
        in_proof = np.arange(scene.last_step) >= (scene.proof_begins or 0)
        strides = np.column_stack([scene.walk[:-1], scene.walk[1:], in_proof])
        self._is_new = np.zeros(len(scene.walk), bool)
        self._is_new[np.unique(strides, axis=0, return_index=True)[1]] = True

    def draw(self, step: int, frame: Frame) -> Pixels:
        scene = self.scene
        if self._follows:
            self.camera = self.camera._replace(centre=scene.walk[step])
        if scene.is_crowd:
            pixels = self._with_spreads(self.ground.picture(self.camera), frame.forecast)
        else:
            pixels = self.ground.picture(self.camera, frame.forecast)
        for ink, part in scene.trails(step).items():
            self._draw_path(pixels, scene.walk[part], ink, self._is_new[part][:-1])
        if step == scene.last_step:
            self._draw_path(pixels, scene.route, "route")
        self._draw_marks(pixels, step, frame)
        if scene.is_crowd and scene.map.resolution:
            self._draw_ruler(pixels, self.camera.scale / scene.map.resolution)
        pixels[[0, -1]] = pixels[:, [0, -1]] = shade("unseen_wall")
        return pixels

    def _with_spreads(self, ground: Pixels, forecast: Rows) -> Pixels:
        image = Image.fromarray(ground)
        pen = ImageDraw.Draw(image)
        forecast = forecast[np.argsort(-forecast[:, 2])]  # the vaguest lie palest, underneath
        body = self.scene.mover_radius
        levels = np.ceil(0.7 * FULL * body / (body + forecast[:, 2])).astype(int)
        centres = self.camera.to_pixels(forecast)
        radii = np.clip(forecast[:, 2:] * self.camera.scale, 1, self.camera.width).astype(int)
        boxes = np.hstack([centres - radii, centres + radii])
        for box, level in zip(boxes.tolist(), levels.tolist(), strict=True):
            pen.ellipse(box, fill=shade("forecast", level))
        return np.where(ground == shade("wall"), ground, np.asarray(image))

    def _draw_path(self, pixels: Pixels, cells: Rows, ink: str, wanted: Rows | bool = True) -> None:
        points = self.camera.to_pixels(cells)
        x, y = points.T
        inside = (x >= 0) & (x < self.camera.width) & (y >= 0) & (y < self.camera.height)
        drawn = (inside[:-1] | inside[1:]) & wanted
        trace(pixels, points[:-1][drawn], points[1:][drawn], ink, self._line)

    def _mark(
        self, pixels: Pixels, cells: Rows, shape: str, ink: str, radius: float, turns: float = 0
    ) -> None:
        if len(cells):
            stamp(pixels, self.camera.to_pixels(cells), shape, ink, radius, turns)

    def _draw_marks(self, pixels: Pixels, step: int, frame: Frame) -> None:
        scene, body, mark = self.scene, self._body, functools.partial(self._mark, pixels)
        dots = frame.plan
        if not scene.is_crowd:  # with a dot between cells too, a staircase reads as one path
            dots = np.vstack([dots, dots[:-1] / 2 + dots[1:] / 2])
        mark(frame.scan, "square", "route", 1)
        mark(dots, "disc", "plan", min(max(body / 3.5, 1), 2.5))
        if proof := scene.trails(step).get("proof"):
            mark(scene.walk[proof][:1], "diamond", "proof", max(2 * body, 12))
        mark(scene.goals, "star", "goal", max(1.5 * body, 9))
        self._draw_movers(pixels, frame)
        here, agent = scene.walk[step : step + 1], self._agent
        mark(here, "disc", "free", agent + 1.5)
        mark(here, "disc", "agent", agent)
        mark(frame.nose if len(frame.nose) else here, "disc", "free", agent / 3)
        self._draw_collisions(pixels, step, frame)

    def _draw_movers(self, pixels: Pixels, frame: Frame) -> None:
        mover, mark = self._mover, functools.partial(self._mark, pixels)
        if self.scene.is_crowd:
            if mover >= 4:  # any smaller, and a detection would hide its person
                mark(frame.in_sight, "ring", "text", mover + 2.5)
            mark(frame.movers, "disc", "mover", mover)
        else:
            if self.camera.scale >= 2:  # any finer, and those out of sight would only hide walls
                mark(frame.movers, "ring", "hidden_mover", 0.75 * mover)
            mark(frame.in_sight, "disc", "mover", mover)

    def _draw_collisions(self, pixels: Pixels, step: int, frame: Frame) -> None:
        scene, mark = self.scene, functools.partial(self._mark, pixels)
        attempts, size = scene.attempts(step, frame), max(self._body, 6)
        # Crosses would hide the arrows.
        crossed = [] if len(attempts) else [one for one in scene.replay.collisions if one <= step]
        mark(scene.walk[crossed], "cross", "collision", size)
        mark(frame.hit, "hoop", "collision", self._mover + 3)
        for x, y, dx, dy in attempts.tolist():
            middle = np.array([[x + ARROW_PLACE * dx, y + ARROW_PLACE * dy]])
            mark(middle, "arrow", "collision", size, math.atan2(dx, -dy) / math.tau)
        if step in scene.replay.collisions and not len(attempts):
            mark(scene.walk[step : step + 1], "ring", "collision", 2 * self._agent + 6)

    def _draw_ruler(self, pixels: Pixels, pixels_per_metre: float) -> None:
        metres = 10.0 ** math.floor(math.log10(150 / pixels_per_metre))
        end = 12 + round(metres * pixels_per_metre)
        pixels[-24:-5, 6 : end + 6] = shade("free")
        pixels[-16:-13, 12:end] = shade("text")
        write(pixels, end + 6, max(len(pixels) - 24, 0), f"{metres:g} m")
