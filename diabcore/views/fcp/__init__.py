"""An FCP model and its scores."""
