"""What a diff changed: its files, its entities, and the references that it broke. No table depends on any of it."""
