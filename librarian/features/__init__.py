"""One folder for each thing that users ask for, with its steps, its query and its reply as text."""
