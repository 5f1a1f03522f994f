"""Browser state, background jobs and widgets: the only part that imports streamlit."""
