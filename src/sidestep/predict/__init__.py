"""Where movers are, and where they may be next."""
