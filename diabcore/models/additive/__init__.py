"""The clinic's model: a shrunken sum of curves and levels."""
