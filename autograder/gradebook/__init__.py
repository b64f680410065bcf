"""Spreadsheets: the grades, the instructor's marks, LMS gradebooks and feedback uploads."""
