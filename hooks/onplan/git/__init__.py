"""The only code that starts git. Verdicts use plumbing, read bytes and split on NUL."""
