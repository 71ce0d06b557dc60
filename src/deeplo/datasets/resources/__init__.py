"""One module for each resource. Each `Resource` subclass here is found by itself, and its fields become keys."""
