"""Analyses of a whole class, for staff: groups of failures, and similar work. They change no score."""
