"""Rules as text, tables and code."""
