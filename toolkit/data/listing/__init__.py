"""What all layouts share: reading tables, matching rows to files, and merging the result."""
