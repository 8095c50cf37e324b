"""Pairs of small `transformers` jobs under the real msprobe, which differ as real pairs do."""
