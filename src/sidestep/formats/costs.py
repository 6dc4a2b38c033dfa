"""Terrain costs from an array, a greyscale image, or a price for each letter of a map."""

import math
import os
import re
import tokenize
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sidestep.core import checks
from sidestep.core.errors import SidestepError, file_error
from sidestep.core.files import AnyPath, as_path
from sidestep.core.map import Map, as_map
from sidestep.core.terrain import MAX_COST, MIN_COST, as_costs
from sidestep.formats import images
from sidestep.formats.movingai import ALPHABET, MovingAIMap

CostSource = AnyPath | Mapping[str, float] | ArrayLike
SUFFIXES = (".npy", *images.SUFFIXES)
PRICE = re.compile(r"(.)=(inf|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)", re.I)


def load_costs(source: CostSource, world: Map | ArrayLike) -> NDArray[np.float32]:
    """The cost of entering each `[y, x]` of a map, from 0.01 to 1,000,000, or inf at a wall.

    Args:
        source: An array or its `.npy` file; an image, whose grey level v costs 255 / v; or prices
            for the letters of a Moving AI map, as `{"S": 3, "W": 10}` or `"S=3,W=10"`.
        world: Its walls stay walls, unless their letter is given a price.
    """
    world = as_map(world)
    if isinstance(source, Mapping):
        return _price_letters(source, world)
    if is_cost_file(source):
        costs = _read_costs(as_path(source), world.size)
    elif isinstance(source, str):
        return _price_letters(_parse_prices(source), world)
    else:
        costs = as_costs(source, world.size)
    costs[world.blocked] = np.inf
    return costs


def with_costs(world: Map | ArrayLike, source: CostSource) -> tuple[Map, NDArray[np.float32]]:
    """The costs as `load_costs` gives them, and the map with walls just where they are infinite."""
    world = as_map(world)
    costs = load_costs(source, world)
    return replace(world, blocked=np.isinf(costs)), costs


def is_cost_file(source: object) -> bool:
    """Whether a source of costs names a file, and is not the costs or prices themselves."""
    if isinstance(source, str):
        return "=" not in source or source.lower().endswith(SUFFIXES)
    return isinstance(source, os.PathLike)


def _read_costs(path: os.PathLike[str], size: tuple[int, int]) -> NDArray[np.float32]:
    suffix = as_path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise file_error(path, "costs must be a .npy file, an image, or prices such as S=3,W=10")
    values = _read_array(path) if suffix == ".npy" else _read_shades(path)
    try:
        return as_costs(values, size)
    except SidestepError as error:
        raise file_error(path, str(error)) from None


def _read_array(path: os.PathLike[str]) -> NDArray[Any]:
    """Mapped into memory, which never unpickles, nor allocates what a false header asks for."""
    try:
        return np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise file_error(path, f"cannot be read: {error.strerror}") from None
    except (ValueError, TypeError, SyntaxError, OverflowError, tokenize.TokenError):
        raise file_error(path, "is not a whole array of numbers, as numpy.save writes") from None


def _read_shades(path: os.PathLike[str]) -> NDArray[np.float32]:
    grey, is_transparent = images.read_image(path)
    if is_transparent.any():
        raise file_error(path, "has transparent pixels, which have no cost; flatten it onto white")
    with np.errstate(divide="ignore"):
        return np.float32(255) / grey.astype(np.float32)


def _parse_prices(text: str) -> dict[str, float]:
    prices: dict[str, float] = {}
    for entry in re.findall(r"[^\s,;]+", "=".join(map(str.strip, text.split("=")))):
        if not (price := PRICE.fullmatch(entry)):
            raise SidestepError(f"prices must look like S=3,W=10.5,T=inf; {entry!r} does not")
        if price[1].upper() in prices:
            raise SidestepError(f"{price[1]} is given two prices")
        prices[price[1].upper()] = float(price[2])
    return prices


def _price_letters(prices: Mapping[Any, Any], world: Map) -> NDArray[np.float32]:
    if not isinstance(world, MovingAIMap):
        raise SidestepError(f"{world.name} has no letters to price: only a Moving AI map does")
    costs = np.where(world.blocked, np.float32(np.inf), np.float32(1))
    for key, price in prices.items():
        letter = checks.one_of(str(key).upper(), "letter", list(ALPHABET))
        if not (isinstance(price, float | np.floating) and price == math.inf):
            checks.real_number(price, f"the price of {letter}", MIN_COST, MAX_COST)
        costs[world.letters == ord(letter)] = price
    return costs
