"""The fuzzy classifier: its terms, its rules in the user's units, and their wording."""
