"""The neural policy: arrays in, tensors out. It knows nothing of tables or graphs."""
