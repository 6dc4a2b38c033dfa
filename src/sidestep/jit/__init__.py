"""How kernels compile, and where they are kept."""
