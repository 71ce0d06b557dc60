"""Examples, label types, errors, and the protocols of tasks and learners."""
