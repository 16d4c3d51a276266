"""The two rule models, linguistic and cluster: learning them, applying them, and their wording."""
