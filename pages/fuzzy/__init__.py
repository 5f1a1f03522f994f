"""The Fuzzy screen."""
