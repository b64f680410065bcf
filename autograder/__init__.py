"""Grades Python assignments with property tests."""
