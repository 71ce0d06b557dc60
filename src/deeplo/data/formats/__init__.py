"""Readers and writers of file formats. They know nothing of tasks."""
