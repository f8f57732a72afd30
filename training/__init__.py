"""The recipe for the weights of `leeward clean --method net`."""
