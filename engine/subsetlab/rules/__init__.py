"""The rule models. model.py is their interface, and learners.py the registry of their learners."""
