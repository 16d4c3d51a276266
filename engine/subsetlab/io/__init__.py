"""Files: from bytes to columns of cells, and writing files safely."""
