"""Speed, memory and accuracy on real corpora."""
