"""The route for small and wide tables: a shortlist by forest importance, then elimination on a kernel score."""
