"""Compares this grader's verdicts with those of otter and nbgrader, on assignments written for them."""
