"""The two papers, run again: their tables and figures beside ours."""
