"""What is predicted, and the metrics that score predictions of it."""
