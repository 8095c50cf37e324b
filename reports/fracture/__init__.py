"""The fracture skill's verdict, report, issue drafts and ranking."""
