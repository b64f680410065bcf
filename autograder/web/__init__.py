"""The marking app that `autograder serve` runs. It reads the class record, and never runs a student's code."""
