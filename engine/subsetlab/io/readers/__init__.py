"""One module for each file format. `formats.py` picks the reader."""
