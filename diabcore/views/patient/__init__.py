"""One patient's risk, and what they take home."""
