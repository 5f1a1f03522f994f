"""The Cohort screen."""
