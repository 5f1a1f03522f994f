"""The settings, the analysis they define, and what is saved from it."""
