"""The graph view: one offline page, which the command line prints and editors show."""
