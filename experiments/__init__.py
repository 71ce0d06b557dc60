"""A folder for each reproduced paper."""
