"""Label types: what can be done with a class, tags, spans, a string, a number, or several of them as layers."""
