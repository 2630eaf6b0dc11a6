"""What commits say of people, files and releases."""
