"""Settings for both the unit tests and nbval, whose kernels inherit them."""

import os

os.environ["TQDM_DISABLE"] = "1"  # nbval would compare the progress bars
os.environ.pop("METAEMBED_FULL", None)  # the stored outputs come from the bundled data
os.environ["METAEMBED_STRICT"] = "1"  # a claim of the text that does not hold is then an error
