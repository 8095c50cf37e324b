"""From log files to a few parsed lines, and what those lines show."""
