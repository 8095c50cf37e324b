"""How times, the headline and the advice are put into words."""
