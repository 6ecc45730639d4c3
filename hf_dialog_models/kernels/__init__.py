"""Graph attention on plain tensors."""
