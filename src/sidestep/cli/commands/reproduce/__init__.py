"""Reproduce a paper: its tables and figures, beside ours."""
