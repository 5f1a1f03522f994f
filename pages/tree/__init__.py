"""The Tree screen."""
