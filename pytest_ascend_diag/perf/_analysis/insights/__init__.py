"""The five insights: candidates from the measures, each with a confidence."""
