"""What a compiler would reject. Each flaw is a sentence that is the same wherever it stands."""
