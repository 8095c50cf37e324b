"""From kernels to layers, times, insights and comparisons."""
