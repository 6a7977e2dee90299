"""The document model, its figures, and its renderers for Markdown, PDF, CSV and the terminal."""
