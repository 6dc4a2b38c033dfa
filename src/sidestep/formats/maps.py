"""Opening a map of any supported format."""

from sidestep.core.files import AnyPath, as_path, read_lines
from sidestep.core.map import Map
from sidestep.formats import micromouse, movingai, ros, text_maze


def load_map(path: AnyPath) -> Map:
    """Read a Moving AI map, a ROS map or its bare image, a micromouse maze or a text maze."""
    if as_path(path).suffix.lower() in ros.SUFFIXES:
        return ros.read_map(path)
    lines = read_lines(path)  # the text formats share their suffixes, so the content decides
    if movingai.recognises(lines):
        return movingai.parse_map(path, lines)
    if micromouse.recognises(lines):
        return micromouse.parse_maze(path, lines)
    movingai.refuse_without_header(path, lines)
    return text_maze.parse_maze(path, lines)
