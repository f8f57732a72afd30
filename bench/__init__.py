"""Leeward beside its peers."""
