"""The steps, declared once, and the build that runs them."""
