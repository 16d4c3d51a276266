"""The window. No algorithm lives here."""
