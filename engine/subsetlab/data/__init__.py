"""From a file or a DataFrame to the rows and columns that a search sees."""
