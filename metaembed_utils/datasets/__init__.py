"""The bundled data, the downloaded data, and readers for users' own."""
