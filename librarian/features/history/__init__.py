"""`history` and `owners`, and the tables about commits, people, releases and recorded decisions."""
