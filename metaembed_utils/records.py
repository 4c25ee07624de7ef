"""Results of the replications, stored as data for the docs."""
