"""From what happened around an entity to the occurrences of each type of fracture."""
