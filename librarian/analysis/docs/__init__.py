"""Documentation feedback: the required documents, the file that holds a review, and the tier."""
