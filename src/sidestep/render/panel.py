"""One view of a scene: the whole map, or a close-up that follows the agent."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from sidestep.core.grid import BLOCKED, UNSEEN
from sidestep.core.replay import CERTAIN, Frame, Rows
from sidestep.render.paint import FULL, Pixels, shade, stamp, write
from sidestep.render.scene import Scene
from sidestep.render.style import FORECAST_FADE, square_edges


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

    def picture(self, camera: Camera) -> Pixels:
        columns, rows = (
            np.searchsorted(edges, centre + (np.arange(count) + (1 - count) / 2) / camera.scale)
            for edges, centre, count in zip(self._edges, camera.centre, camera[:2], strict=True)
        )
        pixels: Pixels = (
            self._shades[rows[0] : rows[-1] + 1].take(columns, 1).take(rows - rows[0], 0)
        )
        return pixels


class Panel:
    """Draws the steps of a scene, given in order, at one size and scale."""

    def __init__(self, scene: Scene, camera: Camera, follows: bool = False) -> None:
        self.scene, self.camera, self._follows = scene, camera, follows
        self.ground = Ground(scene, max(1, math.ceil(1 / camera.scale - 1e-9)))
        self._body = scene.body_radius * camera.scale  # pixels
        self._line = 5 if self._body >= 8 else 3 if self._body >= 4 else 2
        # A long walk crosses the same ground many times, and only the first need be drawn.
        strides = np.hstack([scene.walk[:-1], scene.walk[1:]])
        self._is_new = np.zeros(len(strides), bool)
        self._is_new[np.unique(strides, axis=0, return_index=True)[1]] = True

    def draw(self, step: int, frame: Frame) -> Pixels:
        scene = self.scene
        if self._follows:
            self.camera = self.camera._replace(centre=scene.walk[step])
        ground = self.ground.picture(self.camera)
        image = Image.fromarray(ground)
        pen = ImageDraw.Draw(image)
        if scene.is_crowd:
            self._draw_spreads(pen, frame.forecast)
            image.paste(shade("wall"), mask=Image.fromarray(ground == shade("wall")))
        else:
            self._draw_chances(pen, frame.forecast)
        self._draw_path(pen, scene.walk[: step + 1], "trail", self._is_new[:step])
        if step == scene.last_step:
            self._draw_path(pen, scene.route, "route")
        pixels = np.array(image)
        self._draw_marks(pixels, step, frame)
        if scene.is_crowd and scene.map.resolution:
            self._draw_ruler(pixels, self.camera.scale / scene.map.resolution)
        pixels[[0, -1]] = pixels[:, [0, -1]] = shade("unseen_wall")
        return pixels

    def _draw_chances(self, pen: ImageDraw.ImageDraw, forecast: Rows) -> None:
        strength = np.sqrt(forecast[:, 3].clip(0) / CERTAIN) * FORECAST_FADE ** (
            forecast[:, 2] - 1.0
        )
        levels = np.rint(strength * FULL).astype(int).clip(0, FULL)
        # A cell keeps its strongest shade. The palest would only look like floor that was seen.
        order = np.argsort(levels)[np.count_nonzero(levels <= 1) :]
        cells, corner = forecast[order], self.camera.to_pixels
        boxes = np.hstack([corner(cells - 0.5), corner(cells + 0.5) - (self.camera.scale >= 2)])
        for box, level in zip(boxes.tolist(), levels[order].tolist(), strict=True):
            pen.rectangle(box, fill=shade("forecast", level))

    def _draw_spreads(self, pen: ImageDraw.ImageDraw, forecast: Rows) -> None:
        forecast = forecast[np.argsort(-forecast[:, 2])]  # the vaguest lie palest, underneath
        body = self.scene.mover_radius
        levels = np.ceil(0.7 * FULL * body / (body + forecast[:, 2])).astype(int)
        centres = self.camera.to_pixels(forecast)
        radii = np.clip(forecast[:, 2:] * self.camera.scale, 1, self.camera.width).astype(int)
        boxes = np.hstack([centres - radii, centres + radii])
        for box, level in zip(boxes.tolist(), levels.tolist(), strict=True):
            pen.ellipse(box, fill=shade("forecast", level))

    def _draw_path(
        self, pen: ImageDraw.ImageDraw, cells: Rows, ink: str, wanted: Rows | bool = True
    ) -> None:
        points = self.camera.to_pixels(cells)
        x, y = points.T
        inside = (x >= 0) & (x < self.camera.width) & (y >= 0) & (y < self.camera.height)
        drawn = (inside[:-1] | inside[1:]) & wanted
        runs = np.flatnonzero(np.diff(drawn, prepend=False, append=False)).reshape(-1, 2)
        for first, last in runs.tolist():
            run = points[first : last + 1].ravel().tolist()
            pen.line(run, fill=shade(ink), width=self._line, joint="curve")

    def _draw_marks(self, pixels: Pixels, step: int, frame: Frame) -> None:
        scene, scale, body = self.scene, self.camera.scale, self._body

        def mark(cells: Rows, shape: str, ink: str, radius: float) -> None:
            stamp(pixels, self.camera.to_pixels(cells), shape, ink, radius)

        dots = frame.plan
        if not scene.is_crowd:  # with a dot between cells too, a staircase reads as one path
            dots = np.vstack([dots, dots[:-1] / 2 + dots[1:] / 2])
        mark(dots, "disc", "plan", min(max(body / 3.5, 1), 2.5))
        mark(scene.goals, "star", "goal", max(1.5 * body, 9))
        mover = scene.mover_radius * scale
        if scene.is_crowd:
            if mover >= 4:  # any smaller, and a detection would hide its person
                mark(frame.in_sight, "ring", "text", mover + 2.5)
            mark(frame.movers, "disc", "mover", max(mover, 2))
        else:
            if scale >= 2:  # any finer, and those out of sight would only hide the walls
                mark(frame.movers, "ring", "hidden_mover", max(0.75 * mover, 1))
            mark(frame.in_sight, "disc", "mover", max(mover, 2))
        here, agent = scene.walk[step : step + 1], max(scene.agent_radius * scale, 4.5)
        collisions = [earlier for earlier in scene.replay.collisions if earlier <= step]
        mark(here, "disc", "free", agent + 1.5)
        mark(here, "disc", "agent", agent)
        mark(here, "disc", "free", agent / 3)
        mark(scene.walk[collisions], "cross", "collision", max(body, 6))
        if step in collisions:
            mark(here, "ring", "collision", 2 * agent + 6)

    def _draw_ruler(self, pixels: Pixels, pixels_per_metre: float) -> None:
        metres = 10.0 ** math.floor(math.log10(150 / pixels_per_metre))
        end = 12 + round(metres * pixels_per_metre)
        pixels[-24:-5, 6 : end + 6] = shade("free")
        pixels[-16:-13, 12:end] = shade("text")
        write(pixels, end + 6, max(len(pixels) - 24, 0), f"{metres:g} m")
