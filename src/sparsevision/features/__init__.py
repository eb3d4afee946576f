"""One image → local descriptors or one vector."""
