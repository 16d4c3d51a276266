"""The one run loop, its validation, and the record that it leaves."""
