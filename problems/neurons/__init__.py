"""What a neuron computes, and where its boundary lies."""
