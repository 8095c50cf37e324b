"""From what the readers found to the first failure, its category and its cause."""
