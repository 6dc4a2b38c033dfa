"""One view of a scene, as a picture: the whole map, or a close-up that follows an agent."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from sidestep.core.frames import Rows
from sidestep.core.grid import UNSEEN
from sidestep.render import style
from sidestep.render.ground import WALL, ground_shades
from sidestep.render.paint import Pixels, stamp, trace, write
from sidestep.render.scene import SO_FAR, Layer, Scene, turns_of
from sidestep.render.style import FULL, shade

_TINTS = ("cell", "heat")  # shapes that colour whole cells
_DOT_SPACING = 2  # in widths of a dot


class Camera(NamedTuple):
    width: int  # pixels
    height: int
    scale: float  # pixels per cell
    centre: Rows  # cells

    def to_pixels(self, cells: Rows) -> Rows:
        middle = (self.width / 2, self.height / 2)
        pixels: Rows = np.floor((cells - self.centre) * self.scale + middle).astype(int)
        return pixels

    def holds(self, pixels: Rows) -> Rows:
        x, y = pixels.T
        return np.asarray((x >= 0) & (x < self.width) & (y >= 0) & (y < self.height))


class Backdrop:
    """The map as it is believed, in palette indices, with a border for what lies beyond.

    With a `block` above 1, each entry stands for a square of that many cells a side. One that
    holds walls is shaded by their share, so that a thin wall on a huge map still shows.
    """

    def __init__(self, scene: Scene, block: int) -> None:
        self._scene, self._block, self._step = scene, block, -1
        codes, self._ground_shades = scene.ground.codes, ground_shades("both")
        walls = Image.fromarray((codes == WALL) * np.uint8(FULL))
        self._codes, self._walls = codes[::block, ::block], np.asarray(walls.reduce(block))
        states = np.where(scene.known, self._codes == WALL, np.int8(UNSEEN))
        shades = self._shades_of(np.s_[:, :], states)
        self._shades = np.pad(shades, 1, constant_values=shade("paper"))
        self._counts: dict[Layer, Rows] = {}
        edges = [style.square_edges(side, scene.map.thin_walls) for side in scene.map.size]
        self._edges = [np.append(along[:-1:block], along[-1]) for along in edges]

    def picture(self, camera: Camera, step: int, tints: list[Layer]) -> Pixels:
        """With the layers that tint cells, which is quickest before cells become pixels."""
        seen = self._scene.tables["seen"]
        news = seen.between(self._step + 1, step)
        x, y = (seen.points(news) // self._block).T
        self._shades[y + 1, x + 1] = self._shades_of((y, x), seen["state"][news])
        columns, rows = (
            np.searchsorted(edges, centre + (np.arange(count) + (1 - count) / 2) / camera.scale)
            for edges, centre, count in zip(self._edges, camera.centre, camera[:2], strict=True)
        )
        window = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        shades = self._shades[window]
        for layer in tints:
            levels = (self._heat if layer.shape == "heat" else self._strengths)(layer, step, window)
            # The palest would only look like floor that was seen.
            is_tinted = (levels > 1) & (shades != shade("paper"))
            shades = np.where(is_tinted, shade(layer.ink, levels), shades)
        self._step = step
        pixels: Pixels = shades.take(columns - columns[0], 1).take(rows - rows[0], 0)
        return pixels

    def _shades_of(self, blocks: tuple[Rows | slice, Rows | slice], states: Rows) -> Pixels:
        shades: Pixels = self._ground_shades[states, self._codes[blocks]]
        if self._block == 1:
            return shades
        ramps = np.where(states == UNSEEN, shade("unseen_wall", 0), shade("wall", 0))
        return np.where(self._walls[blocks], ramps + self._walls[blocks], shades).astype(np.uint8)

    def _strengths(self, layer: Layer, step: int, window: tuple[slice, slice]) -> Pixels:
        """A cell takes its strongest."""
        table, rows = self._scene.tables[layer.table], self._scene.rows(layer, step, step)
        x, y = (table.points(rows) // self._block + 1 - (window[1].start, window[0].start)).T
        levels = np.zeros_like(self._shades[window])
        inside = (x >= 0) & (x < levels.shape[1]) & (y >= 0) & (y < levels.shape[0])
        np.maximum.at(levels, (y[inside], x[inside]), table["strength"][rows][inside].astype("B"))
        return levels

    def _heat(self, layer: Layer, step: int, window: tuple[slice, slice]) -> Pixels:
        if layer not in self._counts:
            self._counts[layer] = np.zeros(self._shades.shape, np.int32)
        rows = self._scene.rows(layer, self._step + 1, step)
        x, y = (self._scene.tables[layer.table].points(rows) // self._block + 1).T
        np.add.at(self._counts[layer], (y, x), 1)
        hottest = style.HOTTEST_SHARE * max(step + 1, style.LEAST_HEAT_STEPS)
        heat = np.minimum(self._counts[layer][window] / np.float32(hottest), 1)
        return np.asarray(np.rint(style.HEAT_OPACITY * FULL * heat), np.uint8)


class Panel:
    """Draws the steps of a scene, given in order, at one size and scale."""

    def __init__(self, scene: Scene, camera: Camera, follows: bool = False) -> None:
        self.scene, self.camera, self._follows = scene, camera, follows
        self.layers = [layer for layer in scene.layers if self._can_show(layer)]
        self._backdrop = Backdrop(scene, max(1, math.ceil(1 / camera.scale - 1e-9)))
        self._new_strides: dict[Layer, Rows] = {}

    def draw(self, step: int) -> Pixels:
        if self._follows:
            self.camera = self.camera._replace(centre=self.scene.position(step))
        tints = [layer for layer in self.layers if layer.shape in _TINTS]
        pixels = self._backdrop.picture(self.camera, step, tints)
        for layer in (layer for layer in self.layers if layer.shape not in _TINTS):
            rows = self.scene.rows(layer, step + layer.span[0], step + layer.span[1])
            if len(rows):
                self._draw_layer(pixels, layer, rows)
        if self.scene.is_metric and self.scene.map.resolution:
            _draw_ruler(pixels, self.camera.scale / self.scene.map.resolution)
        pixels[[0, -1]] = pixels[:, [0, -1]] = shade("unseen_wall")
        return pixels

    def _size(self, layer: Layer) -> float:
        return max(layer.size * self.camera.scale, layer.least)

    def _can_show(self, layer: Layer) -> bool:
        if layer.off or (layer.chosen and self.scene.chosen is None):
            return False
        if layer.shape == "edge":
            return self._follows
        # A speck of under a pixel would only hide the map.
        return bool(layer.least >= 1 or not layer.size or self._size(layer) >= style.SMALLEST_MARK)

    def _draw_layer(self, pixels: Pixels, layer: Layer, rows: Rows) -> None:
        table = self.scene.tables[layer.table]
        cells, size = table.points(rows), self._size(layer)
        if layer.shape == "line":
            self._draw_line(pixels, layer, cells)
        elif layer.shape == "dots":
            self._draw_dots(pixels, layer.ink, cells, min(size, style.WIDEST_LINE))
        elif layer.shape == "cloud":
            self._draw_clouds(
                pixels, layer.ink, cells, table["spread"][rows], table["strength"][rows]
            )
        elif layer.shape == "edge":
            self._draw_edge_arrow(pixels, layer.ink, cells, size)
        elif "turn" not in table.columns:
            stamp(pixels, self.camera.to_pixels(cells), layer.shape, layer.ink, size)
        else:
            turns = table["turn"][rows]
            for turn in np.unique(turns).tolist():
                angle = math.radians(turn)
                offset = layer.ahead * np.array([math.sin(angle), -math.cos(angle)])
                centres = self.camera.to_pixels(cells[turns == turn] + offset)
                stamp(pixels, centres, layer.shape, layer.ink, size, turn)

    def _draw_line(self, pixels: Pixels, layer: Layer, cells: Rows) -> None:
        points = self.camera.to_pixels(cells)
        inside = self.camera.holds(points)
        drawn = inside[:-1] | inside[1:]
        if layer.span == SO_FAR:
            drawn &= self._is_new_stride(layer)[: len(drawn)]
        width = round(min(self._size(layer), style.WIDEST_LINE))
        trace(pixels, points[:-1][drawn], points[1:][drawn], layer.ink, width)

    def _is_new_stride(self, layer: Layer) -> Rows:
        """A long walk crosses the same ground many times, and only the first need be drawn."""
        if layer not in self._new_strides:
            walk = self.scene.tables[layer.table].points(np.s_[:])
            firsts = np.unique(np.hstack([walk[:-1], walk[1:]]), axis=0, return_index=True)[1]
            self._new_strides[layer] = np.isin(np.arange(len(walk)), firsts)
        return self._new_strides[layer]

    def _draw_dots(self, pixels: Pixels, ink: str, cells: Rows, width: float) -> None:
        """Evenly along a path. They are counted from its end, so that they keep still."""
        cells = cells[::-1].astype(float)
        along = np.append(0, np.hypot(*np.diff(cells, axis=0).T).cumsum())
        spacing = _DOT_SPACING * width / self.camera.scale
        spacing = 1 / round(1 / spacing) if spacing < 1 else spacing  # one in each cell's middle
        places = spacing * np.arange(min(round(along[-1] / spacing), pixels.size) + 1)
        dots = np.column_stack([np.interp(places, along, column) for column in cells.T])
        stamp(pixels, self.camera.to_pixels(dots), "disc", ink, width / 2)

    def _draw_clouds(
        self, pixels: Pixels, ink: str, cells: Rows, spreads: Rows, strengths: Rows
    ) -> None:
        image = Image.fromarray(pixels)
        pen, centres = ImageDraw.Draw(image), self.camera.to_pixels(cells)
        radii = np.clip(spreads[:, None] * self.camera.scale, 1, self.camera.width).astype(int)
        boxes = np.hstack([centres - radii, centres + radii])
        order = np.argsort(-spreads)  # the vaguest lie palest, underneath
        for box, level in zip(boxes[order].tolist(), strengths[order].tolist(), strict=True):
            pen.ellipse(box, fill=shade(ink, level))
        np.copyto(pixels, np.asarray(image), where=pixels != shade("wall"))

    def _draw_edge_arrow(self, pixels: Pixels, ink: str, cells: Rows, size: float) -> None:
        points, half = self.camera.to_pixels(cells), np.array(self.camera[:2]) / 2
        if not self.camera.holds(points).any():
            away = min(points - half, key=np.linalg.norm)
            place = half + away / (abs(away) / (half - style.EDGE_INSET)).max()
            stamp(pixels, place[None].astype(int), style.ARROW, ink, size, int(turns_of(*away)))


def _draw_ruler(pixels: Pixels, pixels_per_metre: float) -> None:
    metres = 10.0 ** math.floor(math.log10(150 / pixels_per_metre))
    end = 12 + round(metres * pixels_per_metre)
    pixels[-24:-5, 6 : end + 6] = shade("free")
    pixels[-16:-13, 12:end] = shade("text")
    write(pixels, end + 6, max(len(pixels) - 24, 0), f"{metres:g} m")
