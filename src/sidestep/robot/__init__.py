"""A holonomic robot among people, in metres and seconds. It knows only what it is told."""
