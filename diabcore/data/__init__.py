"""From a file to a cohort."""
