class InputError(ValueError):
    """A file, column or setting that cannot be used. The message is meant for the user and names the cause."""
