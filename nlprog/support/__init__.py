"""Files, progress, settings and the process itself. Nothing here knows about questions or models."""
