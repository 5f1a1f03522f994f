"""The tree, logistic regression, FCP and the comparison learners."""
