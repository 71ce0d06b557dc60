"""From a command's overrides to stored runs."""
