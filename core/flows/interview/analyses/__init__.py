"""What the interview asks of a model: to score, to extract and to word."""
