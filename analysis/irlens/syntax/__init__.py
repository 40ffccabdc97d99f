"""Text, spans, outline, types and instructions."""
