"""Each flow says what to ask next and when it is done."""
