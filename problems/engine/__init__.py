"""What every kind is run by: checking its settings, drawing it, and following its working."""
