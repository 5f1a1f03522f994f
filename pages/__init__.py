"""All Streamlit code: a folder for each screen, and `shell` for what they share."""
