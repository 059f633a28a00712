web: python -m bot run
worker: python -m bot worker
