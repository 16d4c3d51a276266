"""Writing files and export folders whole or not at all."""
