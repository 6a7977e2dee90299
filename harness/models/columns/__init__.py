"""Per-column settings: from the user's columns to the columns that a library receives."""
