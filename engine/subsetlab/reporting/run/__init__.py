"""A run as sentences, tables and files."""
