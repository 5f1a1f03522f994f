"""The model file, a consultation, goals and priorities, and scoring a file."""
