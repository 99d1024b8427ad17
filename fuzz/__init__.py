"""Fuzz targets. Each module has ``seeds()``, and ``run(data)``, which raises on a fault."""
