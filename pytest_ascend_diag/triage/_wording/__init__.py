"""The words of a diagnosis: claims, questions, advice, and what the trace records."""
