"""Which kernels belong to which layer: discovered, or matched from the user's samples."""
