"""The registry of model libraries, their adapters, and the preprocessing that they need."""
