"""Micromouse: a mouse for the mms simulator, and a stand-in for mms that needs no window."""
