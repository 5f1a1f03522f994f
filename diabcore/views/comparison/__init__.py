"""How the models validated."""
