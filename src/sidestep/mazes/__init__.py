"""Static mazes: `explore`, and the micromouse."""
