"""One module for each command, and one package for each group of commands."""
