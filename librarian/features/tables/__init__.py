"""`sql`, `export` and pandas frames."""
