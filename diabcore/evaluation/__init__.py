"""Held-out scores and every view of them."""
