"""Grading the assignments that are written as notebooks: their tests are cells, each at its point in a program."""
