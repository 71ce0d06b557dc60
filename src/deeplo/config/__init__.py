"""From YAML files and `key=value` arguments to objects."""
