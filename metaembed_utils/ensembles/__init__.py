"""Meta-embeddings from pre-trained sets: Yin & Schütze 2016 and later methods.

Start at model.py. Fitting (fitting.py) lines the sets up (stack.py), cleans them (cleaning.py), weighs them
(weights.py), runs a method (methods.py), and adds a fill for the words that some sets lack (fills.py).
"""
