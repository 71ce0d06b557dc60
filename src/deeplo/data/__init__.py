"""Examples, the protocols that the layers share, file formats and sampling."""
