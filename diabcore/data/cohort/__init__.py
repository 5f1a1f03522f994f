"""Patients, outcomes, follow-up and censoring, predictors, and the cohort's profile."""
