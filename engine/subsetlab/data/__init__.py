"""From a typed table to the rows and columns that a search sees."""
