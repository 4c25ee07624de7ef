"""Settings for both the unit tests and nbval, whose kernels inherit them."""

import os

os.environ["TQDM_DISABLE"] = "1"  # nbval would compare the progress bars
os.environ.pop("METAEMBED_FULL", None)  # the stored outputs come from the bundled data
os.environ["METAEMBED_STRICT"] = "1"  # a claim of the text that does not hold is then an error

# Two test processes share the cores, so their idle threads must sleep.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
