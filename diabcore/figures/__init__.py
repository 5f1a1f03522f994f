"""Results drawn as plotly figures, DOT or SVG."""
