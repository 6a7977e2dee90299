"""Column type inference, and the fitted parsers that convert cells to numbers, dates and codes."""
