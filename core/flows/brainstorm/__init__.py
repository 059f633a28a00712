"""`--brainstorm`: intent, roles chosen by vote, questions per role, conflicts, guidance."""
