"""Rules as text, tables, predictions and code."""
