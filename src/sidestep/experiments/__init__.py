"""Many agents on the same trips, with statistics: `sidestep compare`."""
