"""From what happened around an entity to candidates for each type of fracture."""
