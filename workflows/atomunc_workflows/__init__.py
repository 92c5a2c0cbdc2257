"""Work on files, without torch: reading, writing, screening, evaluation and selection."""
