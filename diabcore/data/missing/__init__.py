"""Filling blanks among the predictors."""
