"""The truth on a floor: walls and people, in metres and seconds."""
