"""The headline model: boosted trees, an additive model and a forest, blended inside the training rows."""
