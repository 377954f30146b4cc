"""The built-in forces."""

__all__: list[str] = []
