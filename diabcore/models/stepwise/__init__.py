"""The pipeline paper's logistic regression, with stepwise selection."""
