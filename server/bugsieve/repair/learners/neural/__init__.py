"""The learners that run a trained network."""
