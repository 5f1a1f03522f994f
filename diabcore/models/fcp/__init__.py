"""Fuzzy Composite Programming."""
