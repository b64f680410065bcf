"""Failure groups and similarity on real programs: tasks 1 and 3 of the Refactory data set."""
