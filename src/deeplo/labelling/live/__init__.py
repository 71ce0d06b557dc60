"""Labelling one example at a time, while a model learns in the background. `web` shows this in a browser."""
