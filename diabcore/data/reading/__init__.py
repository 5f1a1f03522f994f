"""From the bytes of a file to a typed table: cells first, then the layout, then each column."""
