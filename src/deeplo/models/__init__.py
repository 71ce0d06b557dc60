"""Architectures, and how each is fitted. Modules at this level import torch only when they fit or load."""
