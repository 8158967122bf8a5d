"""What is minimised: a model's loss on data, or a surface."""
