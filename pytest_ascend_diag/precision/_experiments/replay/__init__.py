"""Runs the candidate call alone, on its dumped inputs, beside a float64 reference."""
