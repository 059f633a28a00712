"""Values, words and limits that everything else uses."""
