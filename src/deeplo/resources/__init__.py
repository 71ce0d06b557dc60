"""What a learner may be given besides labels, such as name lists, icons or parallel text."""
