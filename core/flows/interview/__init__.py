"""`--deep`: a scored interview, a design interview, and the spec that comes of them."""
