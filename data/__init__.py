"""The bundled data, installed as `metaembed_data`. README.md gives origins and terms."""
