"""An experiment as sentences, tables and files."""
