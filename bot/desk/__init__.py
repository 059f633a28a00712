"""Where every platform hands in what people do."""
