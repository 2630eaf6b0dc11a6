"""`ask` and `explain`: evidence is gathered by the kind of question, and a language model may put it into words."""
