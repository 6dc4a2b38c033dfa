"""Al-Dayaa and Megherbi (2006): exploring by distance and frequency."""
