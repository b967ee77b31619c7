"""Finding a layer's weights by thought."""
