"""What a worker does with a job. Every job carries ids alone, and is safe to run twice."""
