"""All input and output: the store, jobs, models and delivery."""
