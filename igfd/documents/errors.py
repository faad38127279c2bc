"""How a reader says that it cannot read a file."""


class ContentError(ValueError):
    """Its message is only the cause. The caller, who knows the file's name and kind, adds them."""
