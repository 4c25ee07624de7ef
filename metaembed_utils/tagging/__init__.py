"""Part-of-speech tagging with FLORS (Schnabel & Schütze 2014), as used by Yin & Schütze 2016."""
