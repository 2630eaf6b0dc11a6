"""Everything kept under the home folder."""
