"""Rules for a number: a zero-order Takagi–Sugeno model."""
