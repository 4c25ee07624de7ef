"""Meta-embeddings from pre-trained sets: Yin & Schütze 2016 and later methods."""
