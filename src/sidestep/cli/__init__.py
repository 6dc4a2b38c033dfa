"""The command line. Commands import their work when they run, to keep `--help` quick."""
