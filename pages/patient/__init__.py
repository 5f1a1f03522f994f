"""The Patient screen."""
