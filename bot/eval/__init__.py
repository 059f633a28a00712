"""Measuring the questions: the real gate and real sessions, each beside a plain prompt."""
