"""Trains tiny models on the CPU under the real msprobe, with one injected fault."""
