"""An explorer, a predictor and an avoider, joined into a navigator."""
