"""Python, and Jupyter notebooks."""
