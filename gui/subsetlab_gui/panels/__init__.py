"""The Dataset, Algorithm and Results panels, and their parts."""
