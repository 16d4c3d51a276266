"""The Compare tab: set up an experiment, watch it fill in, and read its tables, plots and tests."""
