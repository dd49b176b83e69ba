"""The ESM-2 protein language model, from its weights to pooled views and binding-site scores."""
