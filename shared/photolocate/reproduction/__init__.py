"""Running the papers' experiments on any labelled photos, and setting them beside the results."""
