"""The small edits that `mutate` tries, and what its prior knows of each."""
