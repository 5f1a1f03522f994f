"""The clinic's model in full."""
