"""How the methods work, and how they mislead."""
