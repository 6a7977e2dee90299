"""One adapter for each library in the registry. Each is imported on first use."""
