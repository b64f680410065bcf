"""Grading inside Gradescope and otter, from the zips that `build` writes."""
